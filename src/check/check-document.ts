import { KINDS } from '../kinds/index.ts';
import { kindAmong, type KindName } from '../kinds/kind.ts';
import { MARKER } from '../kinds/last-applied.ts';
import { type Metadata, metadataSchema } from '../kinds/metadata.ts';
import { parseException, SECRET_EXCEPTION } from '../kinds/secret-exception.ts';
import { SECRET } from '../kinds/secret.ts';
import { type Setting, settingsIn, settingsOfObject } from '../kinds/settings.ts';
import { ShapeProblem } from '../kinds/shape.ts';
import { type EmbeddedSecret, holdsSecretText, isEmbeddedSecret, salvaged, secretsIn } from '../repository/embedded.ts';
import { hasHelmExpression } from '../repository/helm/templates.ts';
import { folderOf } from '../repository/kustomize/folder.ts';
import {
  type Generated,
  type GeneratedEntry,
  isKustomization,
  type Literals,
  type NamedFile,
  partsOfKustomization,
  partsOfPlugin,
} from '../repository/kustomize/generators.ts';
import { usuallySpelt } from '../repository/kustomize/letter-case.ts';
import { documentsInText, type Located } from '../repository/located.ts';
import { meansSecret, objectsIn, withoutTypedCiphertext } from '../repository/objects.ts';
import { type Fields, fieldsAt, isFields } from '../text/fields.ts';
import type { Recorder, ValueFinding } from './recorder.ts';
import { circumstancesOf, knownSubject, looseMetadata, secretSubject, unlistedKind } from './subjects.ts';

const VALUES_FILE =
  /(?:^|[/\\])(?:(?:[\w.-]+[-_.])?values(?:[-_.][\w.-]+)?|values[/\\](?:[\w.-]+[/\\])*[\w.-]+)\.ya?ml$/i;
export const isValuesFile = (file: string): boolean => VALUES_FILE.test(file);

const HELM_VALUES_KIND = { ...unlistedKind('', 'Cluster'), name: 'Helm values' };
const PATCH_KIND = unlistedKind('Patch', 'Cluster');
const VALUES_AS_TEXT = /^(?:values|valuesContent|patch)$|(?:^|[-_.])values\.ya?ml$/;

export interface DocumentCheck {
  readonly recorder: Recorder;
  /** Takes note of a file that is to be read once all others have been. */
  readonly want: (named: NamedFile) => void;
  /** What the file's text mentions, so that no document is searched for what cannot be in it. */
  readonly mentions: Readonly<Record<'secret' | 'ciphertext' | 'helm', boolean>>;
  readonly onTemplate: (line: number | undefined) => void;
  /** The file stands beside a Chart.yaml, or a kustomization calls it a chart's values. */
  readonly isValues: () => boolean;
}

export function checkSecret(secret: EmbeddedSecret, whole: boolean, recorder: Recorder): void {
  const subject = secretSubject(secret, recorder.scope);
  recorder.record(subject, secret, whole, (key) =>
    secret.lineOf([subject.secret.literal.stringData.has(key) ? 'stringData' : 'data', key]),
  );
}

export function checkGenerated(
  { kind, builtName, definedIn, ...name }: Generated,
  entries: readonly GeneratedEntry[],
  file: string,
  recorder: Recorder,
): ValueFinding[] {
  const circumstances = { ...circumstancesOf(kind, metadataSchema.parse(name), file, recorder.scope), builtName };
  const lineOf: Located['lineOf'] = ([index], inText = 1) => (entries[Number(index)]?.line ?? 1) + inText - 1;
  const located = { value: undefined, file, definedIn, origin: 'as written', lineOf } as const;
  if (kind !== SECRET) {
    const settings = entries.map(({ key, value }, index): Setting => ({
      noun: 'key',
      key,
      value: value.toString(),
      path: [index],
    }));
    return recorder.record({ ...circumstances, type: 'settings', settings }, located, false);
  }
  const lines = new Map(entries.map(({ key, line }) => [key, line]));
  const values = entries.map(({ key, value }) => [key, Buffer.from(value)] as const);
  return recorder.record({ ...circumstances, type: 'generator', values }, located, true, (key) => lines.get(key));
}

function checkSettings(
  located: Located,
  kind: KindName,
  metadata: Metadata,
  all: Iterable<Setting>,
  recorder: Recorder,
): void {
  const settings: Setting[] = [];
  for (const setting of all) {
    if (holdsSecretText(setting)) continue;
    const parts = VALUES_AS_TEXT.test(setting.key)
      ? documentsInText(located, setting.path, setting.value).filter(({ value }) => typeof value === 'object')
      : [];
    for (const part of parts)
      checkSettings(
        part,
        kind,
        metadata,
        isJsonPatch(part.value)
          ? patchedSettings(part.value)
          : settingsOfPart(part.value, setting.key === 'patch' ? 'field' : 'Helm value'),
        recorder,
      );
    if (parts.length === 0) settings.push(setting);
  }
  if (settings.length > 0)
    recorder.record(
      { ...circumstancesOf(kind, metadata, located.file, recorder.scope), type: 'settings', settings },
      located,
      false,
    );
}

const isOwn = (fields: Fields): boolean => !isEmbeddedSecret(fields);
const settingsOfPart = (value: unknown, noun: Setting['noun']): Iterable<Setting> =>
  settingsIn(value, [], '', noun, isOwn);

function isJsonPatch(value: unknown): value is unknown[] {
  return (
    Array.isArray(value) && value.length > 0 && value.every((item) => isFields(item) && 'op' in item && 'path' in item)
  );
}

/** Each value goes by the last name in its path. What is put into `data` is judged as the target's, if that is a Secret. */
function* patchedSettings(operations: readonly unknown[]): Generator<Setting> {
  for (const [index, operation] of operations.entries()) {
    const { path, value } = fieldsAt(operation);
    const steps = String(path)
      .split('/')
      .filter((step) => /[a-z]/i.test(step));
    if (steps[0] !== 'data' && steps[0] !== 'stringData' && !steps.some((step) => step.endsWith('Ref')))
      yield* settingsIn(value, [index, 'value'], steps.at(-1) ?? '', 'field', isOwn);
  }
}

function checkGenerators(parts: Iterable<Literals | NamedFile>, file: string, { recorder, want }: DocumentCheck): void {
  for (const part of parts) {
    if ('use' in part) want(part);
    else if (part.shell)
      recorder.record(
        { ...secretSubject(part.shell, recorder.scope), builtName: part.generated.builtName },
        part.shell,
        false,
      );
    else if (part.entries.length > 0) checkGenerated(part.generated, part.entries, file, recorder);
  }
}

/** In another kind, such as a dashboard's ConfigMap, an expression in quotes is likelier text. */
function usesHelm(object: Fields): boolean {
  return hasHelmExpression(JSON.stringify(meansSecret(object) ? object : (object.metadata ?? {})));
}

function checkKnown(object: Located<Fields>, recorder: Recorder): void {
  const subject = knownSubject(object, recorder.scope);
  if (subject) recorder.record(subject, object, true);
  if (kindAmong([SECRET_EXCEPTION], object.value))
    recorder.exceptions.push({ file: object.file, exception: parseException(object.value, recorder.scope.namespace) });
}

function checkObject(object: Located<Fields>, check: DocumentCheck): void {
  const { recorder } = check;
  const isTemplate = object.origin === 'literal parts' || (check.mentions.helm && usesHelm(object.value));
  const whole = object.origin === 'as written' && !isTemplate;
  if (isTemplate && object.origin === 'as written') check.onTemplate(object.lineOf([]));
  if (whole && 'apiVersion' in object.value) recorder.scan.report.sawManifest = true;
  const typed = check.mentions.ciphertext
    ? { ...object, value: fieldsAt(withoutTypedCiphertext(object.value)) }
    : object;

  const plugin = partsOfPlugin(object);
  if (plugin) checkGenerators(plugin, object.file, check);
  else if (meansSecret(object.value))
    checkSecret(whole ? typed : { ...typed, value: salvaged(typed.value) }, whole, recorder);
  else {
    const settings = settingsOfObject(object.value, isOwn);
    checkSettings(
      object,
      kindAmong(KINDS, object.value) ?? unlistedKind(String(object.value.kind)),
      looseMetadata(object.value),
      settings,
      recorder,
    );
    if (whole) checkKnown(typed, recorder);
  }
}

/** One malformed object does not hide the others in its file. */
function guarded(located: Located, { recorder }: DocumentCheck, run: () => void): void {
  try {
    run();
  } catch (error) {
    if (!(error instanceof ShapeProblem)) throw error;
    if (located.origin === 'as written')
      recorder.scan.report.errors.push({
        file: located.file,
        line: located.lineOf(error.path),
        message: error.message,
      });
    if (isFields(located.value) && located.value.kind === 'Secret' && meansSecret(located.value))
      checkSecret({ ...located, value: salvaged(located.value) }, false, recorder);
  }
}

function checkKustomization(located: Located<Fields>, check: DocumentCheck): void {
  const { recorder } = check;
  recorder.scan.report.sawManifest = true;
  if (located.origin === 'as written') recorder.scan.inventory.builds.note(folderOf(located.value, located.file));
  checkGenerators(partsOfKustomization(located), located.file, check);
  const { helmCharts, patches, patchesJson6902 } = located.value;
  checkSettings(
    located,
    unlistedKind('Kustomization', 'Cluster'),
    looseMetadata({}),
    settingsOfPart({ helmCharts, patches, patchesJson6902 }, 'Helm value'),
    recorder,
  );
}

/** A copy in an annotation adds nothing to a finding on the values that it copies. */
function withoutOwnValues(secret: EmbeddedSecret, outer: unknown): EmbeddedSecret {
  const differing = (section: string): Fields =>
    Object.fromEntries(
      Object.entries(fieldsAt(secret.value, section)).filter(
        ([key, value]) => fieldsAt(outer, section)[key] !== value && value !== MARKER,
      ),
    );
  return secret.isCopy
    ? {
        ...secret,
        value: {
          kind: 'Secret',
          metadata: secret.value.metadata,
          data: differing('data'),
          stringData: differing('stringData'),
        },
      }
    : secret;
}

export function checkDocument(document: Located, check: DocumentCheck): void {
  const { value, file } = document;
  const { recorder } = check;
  const isBuild = isKustomization(value, file);
  const objects = isBuild ? [] : [...objectsIn(document)];
  if (isBuild) guarded(document, check, () => checkKustomization(usuallySpelt({ ...document, value }), check));
  else if (objects.length === 0 && (isValuesFile(file) || check.isValues()))
    checkSettings(document, HELM_VALUES_KIND, looseMetadata({}), settingsOfPart(value, 'Helm value'), recorder);
  else if (isJsonPatch(value)) checkSettings(document, PATCH_KIND, looseMetadata({}), patchedSettings(value), recorder);
  for (const object of objects) guarded(object, check, () => checkObject(object, check));

  if (!check.mentions.secret) return;
  for (const outer of objects.length > 0 ? objects : [document])
    for (const secret of secretsIn(outer)) checkSecret(withoutOwnValues(secret, outer.value), false, recorder);
}
