// Judges a file in the ways in which other files use it.
import { basename } from 'node:path';
import { SECRET } from '../kinds/secret.ts';
import { documentsIn } from '../repository/documents.ts';
import { secretsInPatch } from '../repository/embedded.ts';
import { fileTypeOf } from '../repository/file-types.ts';
import { chartOfTemplate } from '../repository/helm/charts.ts';
import { isValuesFile } from '../repository/helm/values-file.ts';
import { envEntries } from '../repository/kustomize/env-file.ts';
import type { FileUse } from '../repository/named-file.ts';
import type { Fields } from '../text/fields.ts';
import { groupBy } from '../text/groups.ts';
import { decodeText } from '../text/lines.ts';
import { checkDocuments, type TreeCheck } from './check-file.ts';
import { checkGenerated, checkSecret, checkText } from './check-values.ts';
import type { Recorder } from './recorder.ts';
import type { CheckFinding } from './sameness.ts';

/** What a chart keeps beside the files that it loads: `README.md`, `LICENSE`, `icon.png` */
const NEVER_LOADED = /\.(?:md|png|jpe?g|svg|ico|gif|tgz|lock|gotmpl)$|^LICENSE|^\.(?:git|helm)/;

function isLetOff({ allowlisted, wouldDeny }: CheckFinding): boolean {
  return allowlisted !== undefined || Boolean(wouldDeny);
}

function checkForGenerators(path: string, bytes: Buffer, uses: readonly FileUse[], recorder: Recorder): void {
  const generators = uses.filter((use) => 'generated' in use);
  const byReading = groupBy(generators, (use) => `${use.generated.kind.name} ${use.as === 'env' ? '' : use.key}`);
  for (const [first, ...others] of byReading.values()) {
    if (!first) continue;
    const entries = first.as === 'value' ? [{ key: first.key, value: bytes, line: 1 }] : envEntries(bytes);
    let findings = checkGenerated(first.generated, entries, path, recorder);
    // Another generator that reads the file in the same way adds something only if the policy was mild with the last,
    // and only about the same keys.
    const flaggedKeys = new Set(findings.flatMap(({ keys = [] }) => keys));
    const flagged = entries.filter(({ key }) => flaggedKeys.has(key));
    for (const { generated } of others) {
      if (!findings.some(isLetOff)) break;
      findings = checkGenerated(generated, flagged, path, recorder);
    }
  }
}

function checkPatch(path: string, source: string, targets: readonly Fields[], recorder: Recorder): void {
  if (targets.length === 0) return;
  const documents = [...documentsIn(source, false)].filter((document) => 'value' in document);
  for (const target of targets)
    for (const secret of documents.flatMap((document) => [...secretsInPatch({ ...document, file: path }, target)]))
      checkSecret(secret, false, recorder);
}

function checkLoaded(path: string, bytes: Buffer, uses: readonly FileUse[], recorder: Recorder): void {
  const inSecret = uses.filter((use) => use.as === 'text').find(({ isInSecret }) => isInSecret);
  if (inSecret) {
    const generated = { kind: SECRET, namespace: '', name: '', builtName: '', definedIn: path };
    checkGenerated(generated, [{ key: inSecret.key ?? basename(path), value: bytes, line: 1 }], path, recorder);
  } else checkText(path, { text: decodeText(bytes), firstLine: 1 }, recorder);
}

/** Whether a use could show anything that the reading of a file by its own type does not. */
export function addsToOwnReading(path: string, use: FileUse, { tree }: TreeCheck): boolean {
  if (use.as === 'manifests') return fileTypeOf(path, tree.has) === undefined;
  if (use.as !== 'text') return true;
  const name = basename(path);
  return !NEVER_LOADED.test(name) && !isValuesFile(name) && chartOfTemplate(path, tree.has) === undefined;
}

/** `wasRead`: its documents have been read already. */
export function checkNamed(
  path: string,
  bytes: Buffer,
  uses: readonly FileUse[],
  wasRead: boolean,
  check: TreeCheck,
): void {
  const { recorder } = check;
  const isUsedAs = (as: FileUse['as']): boolean => uses.some((use) => use.as === as);
  checkPatch(
    path,
    decodeText(bytes),
    uses.flatMap((use) => (use.as === 'patch' ? [use.target] : [])),
    recorder,
  );
  if (isUsedAs('Helm values')) {
    if (!wasRead || !isValuesFile(path))
      checkDocuments(path, decodeText(bytes), wasRead ? 'values only' : 'all, as values', check);
  } else if (isUsedAs('manifests') && !wasRead) checkDocuments(path, decodeText(bytes), 'all', check);
  if (isUsedAs('text')) checkLoaded(path, bytes, uses, recorder);
  checkForGenerators(path, bytes, uses, recorder);
}
