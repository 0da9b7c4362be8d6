// Converts the plain Secrets that `check` has flagged. Nothing is written here.

import { isNamedKustomization } from '../inventory/kustomize-builds.ts';
import { FLUX_KUSTOMIZATION } from '../kinds/kustomization.ts';
import { SECRET, type Secret, secretSchema } from '../kinds/secret.ts';
import { ShapeProblem, parseAs } from '../kinds/shape.ts';
import type { FixResult, StoreEntry } from '../report/fix.ts';
import { fileTypeOf } from '../repository/file-types.ts';
import { chartOfTemplate } from '../repository/helm/charts.ts';
import { meansSecret, usesHelm } from '../repository/objects.ts';
import { SopsRules } from '../repository/sops/marks.ts';
import type { Tree } from '../repository/tree.ts';
import { gitopsStringData } from '../rules/gitops-string-data.ts';
import { plaintextInGit } from '../rules/plaintext-in-git.ts';
import { plaintextOutsideSecret } from '../rules/plaintext-outside-secret.ts';
import type { ReportedFinding } from '../scan/report.ts';
import { type Fields, fieldsAt, listAt, textAt } from '../text/fields.ts';
import { groupBy, remembered } from '../text/groups.ts';
import { Problem, causeOf } from '../text/problem.ts';
import { showPath } from '../text/words.ts';
import { isCredential, credentialsOfKey } from '../values/credential.ts';
import { bytesOfText } from '../values/disguises.ts';
import { showName } from '../values/names.ts';
import { ValueFinder } from '../values/value-finder.ts';
import { Builds } from './builds.ts';
import { externalSecretOf, type StoreChoice } from './external-secret.ts';
import { type PlacedDocument, type ManifestFile, readManifestFile, yamlOf, withObject } from './manifest-file.ts';
import { ByHand, type PlainSecret, refuseOddValues, refuseOverlays } from './plain-secret.ts';
import { type Replacement, isCommitted } from './replace-files.ts';
import { sealedSecretOf } from './sealed-secret.ts';
import { encryptedBySops, objectsOfSops } from './sops.ts';

export type FixTarget =
  | { readonly to: 'sealed-secret'; readonly flags: readonly string[] }
  | { readonly to: 'sops' }
  | ({ readonly to: 'external-secret' } & StoreChoice);

export interface FixRequest {
  readonly target: FixTarget;
  /** The whole repository. */
  readonly tree: Tree;
  readonly findings: readonly ReportedFinding[];
  /** For a Secret that nothing gives one. */
  readonly namespace?: string;
  readonly writes: boolean;
}

export interface FixPlan extends FixResult {
  readonly replacements: Replacement[];
}

const ABOUT_VALUES = [gitopsStringData, plaintextInGit, plaintextOutsideSecret].map(({ id }) => id);

/** A flagged Secret that is a document of its file, or an item of a List there. */
interface Candidate {
  readonly document: PlacedDocument;
  readonly item?: number;
  readonly object: Fields;
  readonly findings: readonly ReportedFinding[];
}

function candidatesIn({ documents }: ManifestFile, findings: readonly ReportedFinding[]): Candidate[] {
  const ofSecrets = groupBy(
    findings.filter(({ kind }) => kind === SECRET.name),
    ({ name }) => name,
  );
  return documents.flatMap((document) => {
    const value = fieldsAt(document.parsed?.value);
    const objects =
      value.kind === 'List'
        ? listAt(value, 'items').map((one, item) => ({ object: fieldsAt(one), item }))
        : [{ object: value }];
    return objects.flatMap((candidate) => {
      const { object } = candidate;
      const namespace = textAt(object, 'metadata', 'namespace');
      const isHere = ({ line = 0, namespace: said }: ReportedFinding): boolean =>
        line >= document.firstLine &&
        line <= document.lastLine &&
        (objects.length === 1 || [said, ''].includes(namespace));
      const own = ofSecrets.get(showName(textAt(object, 'metadata', 'name')))?.filter(isHere) ?? [];
      return object.kind === SECRET.name && meansSecret(object) && !usesHelm(object) && own.length > 0
        ? [{ ...candidate, document, findings: own }]
        : [];
    });
  });
}

function adviceFor({ rule, file = '' }: ReportedFinding, tree: Tree): string {
  if (rule === plaintextOutsideSecret.id)
    return "the value stands outside a Secret; move it into one, refer to that with secretKeyRef or the chart's existingSecret, and run fix again";
  if (chartOfTemplate(file, tree.has) !== undefined)
    return "it is a chart's template; have the chart take the name of an existing Secret, and convert that";
  if (isNamedKustomization(file) || fileTypeOf(file, tree.has) === undefined)
    return 'it comes from a kustomize generator or patch, or from a file that a template loads; write the Secret out as a manifest of its own, and run fix again';
  return 'it is a template, has a repeated key, or stands inside something else; make it a plain document of its own, and run fix again';
}

/** Says whether a text repeats one of the credentials of some Secrets. */
function repeatTestOf(secrets: readonly Secret[]): (text: string) => boolean {
  const values = secrets.flatMap(({ data }) =>
    [...data].map(([key, value]) => ({ key, bytes: Buffer.from(value, 'base64') })),
  );
  const credentials = values.filter(({ key, bytes }) => isCredential(key, bytes));
  const inside = credentials.flatMap(({ key, bytes }) =>
    credentialsOfKey(key, bytes).map(({ text }) => Buffer.from(text)),
  );
  const finder = new ValueFinder(
    [...credentials.map(({ bytes }) => bytes), ...inside].map((bytes) => ({ id: '', bytes })),
  );
  return (text) => finder.find(bytesOfText(text.replace(/^#/, '')), true).size > 0;
}

class Fixer {
  readonly result: FixPlan = { converted: [], byHand: [], replacements: [] };
  readonly #request: FixRequest;
  readonly #builds: Builds;
  readonly #sops: SopsRules;
  /** By remote key, so that two Secrets do not claim one entry for different values. */
  readonly #claimed = new Map<string, Secret>();

  constructor(request: FixRequest, builds: Builds, sops: SopsRules) {
    this.#request = request;
    this.#builds = builds;
    this.#sops = sops;
  }

  async fixFile(path: string, findings: readonly ReportedFinding[]): Promise<void> {
    const { tree, target } = this.#request;
    const isManifest =
      chartOfTemplate(path, tree.has) === undefined &&
      /\.(?:ya?ml|json)$/i.test(path) &&
      findings.some(({ kind }) => kind === SECRET.name);
    await this.#orByHand(path, findings, async () => {
      const file = isManifest ? readManifestFile(path) : undefined;
      const candidates = file ? candidatesIn(file, findings) : [];
      const taken = new Set(candidates.flatMap((candidate) => candidate.findings));
      for (const finding of findings.filter((one) => !taken.has(one)))
        this.result.byHand.push({ file: path, line: finding.line, advice: adviceFor(finding, tree) });
      if (!file || candidates.length === 0) return;
      const text = await (target.to === 'sops'
        ? this.#encrypted(file, candidates)
        : this.#replaced(file, candidates, target));
      if (text !== file.text)
        this.result.replacements.push({ path, before: file.bytes, after: Buffer.from(text, file.encoding) });
    });
  }

  async #orByHand(file: string, [first]: readonly ReportedFinding[], convert: () => Promise<void>): Promise<void> {
    await convert().catch((error: unknown) => {
      if (!(error instanceof ByHand) && !(error instanceof ShapeProblem)) throw error;
      this.result.byHand.push({ file, line: first?.line, advice: error.message });
    });
  }

  #plainOf(file: string, object: Fields): PlainSecret {
    const secret = parseAs(secretSchema, object, SECRET.name);
    const route = this.#builds.routeOf(file);
    const defaults = route.appliers.map(({ defaultNamespace }) => defaultNamespace).filter(Boolean);
    const own = secret.metadata.namespace
      ? [secret.metadata.namespace]
      : defaults.length > 0
        ? defaults
        : [this.#request.namespace ?? ''];
    const plain = {
      file,
      secret,
      route,
      namespaces: [...new Set(route.namespaces.flatMap((built) => (built === '' ? own : [built])))],
    };
    refuseOddValues(object, secret, this.#request.target.to === 'sops' ? { ...route, appliers: [] } : route);
    refuseOverlays(plain, this.#request.target.to !== 'sops');
    return plain;
  }

  #note({ file, secret, namespaces, route }: PlainSecret, object: Fields, entries: readonly StoreEntry[] = []): void {
    const { name, annotations } = secret.metadata;
    const undecrypting = route.appliers
      .filter(({ kind, decrypts }) => kind === FLUX_KUSTOMIZATION.name && !decrypts)
      .map((applier) => applier.name);
    this.result.converted.push({
      file,
      name,
      namespaces,
      manifest: yamlOf(object),
      entries,
      undecrypting,
      hasSyncOptions: annotations.has('argocd.argoproj.io/sync-options'),
    });
  }

  async #encrypted(file: ManifestFile, candidates: readonly Candidate[]): Promise<string> {
    const objects = file.documents.map(({ parsed }) => fieldsAt(parsed?.value));
    for (const { object } of candidates) this.#plainOf(file.path, object);
    const text = await encryptedBySops(file, this.#sops);
    const plains = objects.map((object) => this.#plainOf(file.path, object));
    if (repeatTestOf(plains.map(({ secret }) => secret))(text))
      throw new ByHand('a comment or an annotation repeats a value, and sops would leave that readable; remove it');
    for (const [index, object] of objectsOfSops(text).entries()) if (plains[index]) this.#note(plains[index], object);
    return text;
  }

  async #replaced(
    file: ManifestFile,
    candidates: readonly Candidate[],
    target: Exclude<FixTarget, { to: 'sops' }>,
  ): Promise<string> {
    if (target.to === 'external-secret' && this.#request.writes && !isCommitted(file.path))
      throw new ByHand(
        'the file is not committed as it is, so its values would be lost; put them in the store, and replace it with the manifest that fix prints without --write',
      );
    const texts = new Map<PlacedDocument, string>();
    for (const { document, item, object, findings } of candidates) {
      await this.#orByHand(file.path, findings, async () => {
        const plain = this.#plainOf(file.path, object);
        const made =
          target.to === 'external-secret'
            ? this.#external(plain, target)
            : { object: await sealedSecretOf(plain, target.flags), entries: [] };
        const repeatsValue = repeatTestOf([plain.secret]);
        if (repeatsValue(JSON.stringify(made.object)))
          throw new ByHand('a label, an annotation or a plain key repeats one of its credentials; remove that');
        texts.set(document, withObject(texts.get(document) ?? document.text, item, made.object, repeatsValue));
        this.#note(plain, made.object, made.entries);
      });
    }
    return [...texts].reduceRight(
      (text, [{ start, text: old }, now]) => text.slice(0, start) + now + text.slice(start + old.length),
      file.text,
    );
  }

  #external(plain: PlainSecret, choice: StoreChoice): ReturnType<typeof externalSecretOf> {
    const made = externalSecretOf(plain, choice);
    const { data } = plain.secret;
    const other = remembered(this.#claimed, made.entries[0]?.remoteKey ?? '', () => plain.secret);
    if (
      made.entries.some(({ property }) => other.data.has(property) && other.data.get(property) !== data.get(property))
    )
      throw new ByHand(
        'another Secret, with other values, already takes its remote key; convert it by itself, with a --remote-key of its own',
      );
    return made;
  }
}

/** Throws if a program is missing or fails. */
export async function planFix(request: FixRequest): Promise<FixPlan> {
  const byFile = groupBy(
    request.findings.filter(({ rule }) => ABOUT_VALUES.includes(rule)),
    ({ file = '' }) => file,
  );
  const sops = new SopsRules(request.tree, (file, error) => {
    throw new Problem(`${showPath(file)}: ${causeOf(error)}`);
  });
  if (request.target.to === 'sops') await sops.loadFor([...byFile.keys()]);
  const fixer = new Fixer(request, await Builds.of(request.tree), sops);
  for (const [file, findings] of byFile) await fixer.fixFile(file, findings);
  return fixer.result;
}
