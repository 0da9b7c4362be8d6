// Converts the plain Secrets that `check` has flagged. Nothing is written here.

import { KustomizeBuilds } from '../inventory/kustomize-builds.ts';
import { changersOn } from '../inventory/kustomize-route.ts';
import { FLUX_KUSTOMIZATION } from '../kinds/kustomization.ts';
import { SECRET, type Secret, secretSchema, valueOf } from '../kinds/secret.ts';
import { ShapeProblem, parseAs } from '../kinds/shape.ts';
import type { Converted, FixResult } from '../report/fix.ts';
import { chartOfTemplate } from '../repository/helm/charts.ts';
import { SopsRules } from '../repository/sops/marks.ts';
import type { Tree } from '../repository/tree.ts';
import { gitopsStringData } from '../rules/gitops-string-data.ts';
import { plaintextInGit } from '../rules/plaintext-in-git.ts';
import { plaintextOutsideSecret } from '../rules/plaintext-outside-secret.ts';
import type { ReportedFinding } from '../scan/report.ts';
import { type Fields, fieldsAt } from '../text/fields.ts';
import { groupBy, remembered } from '../text/groups.ts';
import { Problem, causeOf } from '../text/problem.ts';
import { showPath } from '../text/words.ts';
import { buildsOf } from './builds.ts';
import { candidatesIn, adviceFor, type Candidate } from './candidates.ts';
import { externalSecretOf, type StoreChoice } from './external-secret.ts';
import { type PlacedDocument, type ManifestFile, readManifestFile, yamlOf, withObject } from './manifest-file.ts';
import { ByHand, metadataOfTemplate, type PlainSecret, refuseOddValues, refuseOverlays } from './plain-secret.ts';
import { ProgramProblem } from './program.ts';
import { Repeats } from './repeats.ts';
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

/** What replaces a Secret. */
type Made = { readonly object: Fields } & Partial<Pick<Converted, 'entries' | 'keptPlain'>>;

const ABOUT_VALUES = [gitopsStringData, plaintextInGit, plaintextOutsideSecret].map(({ id }) => id);

/** What of some metadata is the user's own text. A name may equal a weak password by chance. */
const readableOf = (metadata: unknown): unknown[] => [fieldsAt(metadata).labels, fieldsAt(metadata).annotations];

class Fixer {
  readonly result: FixPlan = { converted: [], byHand: [], replacements: [] };
  readonly #request: FixRequest;
  readonly #builds: KustomizeBuilds;
  readonly #sops: SopsRules;
  /** By remote key, so that two Secrets do not claim one entry for different values. */
  readonly #claimed = new Map<string, Secret>();

  constructor(request: FixRequest, builds: KustomizeBuilds, sops: SopsRules) {
    this.#request = request;
    this.#builds = builds;
    this.#sops = sops;
  }

  async fixFile(path: string, findings: readonly ReportedFinding[]): Promise<void> {
    const { tree, target } = this.#request;
    const isManifest =
      tree.has(path) &&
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
      if (error instanceof ProgramProblem) throw new Problem(`${showPath(file)}: ${error.message}`);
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

  #note({ file, secret, namespaces, route }: PlainSecret, { object, entries = [], keptPlain = [] }: Made): void {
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
      keptPlain,
      addedByOverlays: [...new Set(changersOn(route).flatMap(({ adds }) => adds))],
      undecrypting,
      hasSyncOptions: annotations.has('argocd.argoproj.io/sync-options'),
    });
  }

  async #encrypted(file: ManifestFile, candidates: readonly Candidate[]): Promise<string> {
    const objects = file.documents.map(({ parsed }) => fieldsAt(parsed?.value));
    for (const { object } of candidates) this.#plainOf(file.path, object);
    const text = await encryptedBySops(file, this.#sops);
    const plains = objects.map((object) => this.#plainOf(file.path, object));
    const repeats = new Repeats(plains.map(({ secret }) => secret));
    const comments = text.match(/(?<!\S)#.*/g) ?? [];
    if (
      comments.some((one) => repeats.inOwnComment(one)) ||
      objects.some((one) => repeats.inValues(readableOf(one.metadata)))
    )
      throw new ByHand('a comment or an annotation repeats a value, and sops would leave that readable; remove it');
    for (const [index, object] of objectsOfSops(text).entries())
      if (plains[index]) this.#note(plains[index], { object });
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
    const secrets: Secret[] = [];
    for (const { document, item, object, findings } of candidates) {
      await this.#orByHand(file.path, findings, async () => {
        const plain = this.#plainOf(file.path, object);
        const made: Made =
          target.to === 'external-secret'
            ? this.#external(plain, target)
            : { object: await sealedSecretOf(plain, target.flags) };
        const repeats = new Repeats([plain.secret]);
        const kept = (made.keptPlain ?? []).map((key) => valueOf(plain.secret, key));
        if (repeats.inValues([metadataOfTemplate(plain.secret), kept]))
          throw new ByHand('a label, an annotation or a plain key repeats one of its credentials; remove that');
        const before = texts.get(document) ?? document.text;
        texts.set(
          document,
          withObject(before, item, made.object, (comment) => repeats.inOwnComment(comment)),
        );
        secrets.push(plain.secret);
        this.#note(plain, made);
      });
    }
    const result = [...texts].reduceRight(
      (text, [{ start, text: old }, now]) => text.slice(0, start) + now + text.slice(start + old.length),
      file.text,
    );
    this.#noteComments(file, result, new Repeats(secrets));
    return result;
  }

  /** A comment outside the Secret is not ours to drop. */
  #noteComments({ path, text }: ManifestFile, result: string, repeats: Repeats): void {
    const onDisk = (this.#request.writes ? result : text).split('\n');
    const isLeft = (line: string): boolean => repeats.inText(/(?<!\S)#.*/.exec(line)?.[0] ?? '');
    for (const line of result.split('\n').filter(isLeft))
      this.result.byHand.push({
        file: path,
        line: onDisk.indexOf(line) + 1 || undefined,
        advice: 'a comment repeats a credential; remove it',
      });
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
  const fixer = new Fixer(request, await buildsOf(request.tree), sops);
  for (const [file, findings] of byFile) await fixer.fixFile(file, findings);
  return fixer.result;
}
