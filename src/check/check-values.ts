// Runs the rules on values, in each of the three forms that a file can give them.
import type { KindName } from '../kinds/kind.ts';
import { type Metadata, metadataSchema } from '../kinds/metadata.ts';
import { SECRET } from '../kinds/secret.ts';
import type { Setting } from '../kinds/settings.ts';
import type { EmbeddedSecret } from '../repository/embedded.ts';
import type { GeneratedEntry } from '../repository/kustomize/env-file.ts';
import type { Generated } from '../repository/kustomize/generator.ts';
import type { Located } from '../repository/located.ts';
import type { SettingGroup } from '../repository/settings.ts';
import type { Recorder, ValueFinding } from './recorder.ts';
import { circumstancesOf, secretSubject } from './subjects.ts';

/** `isObject`: it is a complete Secret as it will be applied, and so goes into the inventory. */
export function checkSecret(secret: EmbeddedSecret, isObject: boolean, recorder: Recorder): void {
  const subject = secretSubject(secret, recorder.scope);
  recorder.record(subject, secret, isObject, (key) =>
    secret.lineOf([subject.secret.literal.stringData.has(key) ? 'stringData' : 'data', key]),
  );
}

/** Judges the entries that a file gives to a kustomize generator. */
export function checkGenerated(
  { kind, builtName, definedIn, ...name }: Generated,
  entries: readonly GeneratedEntry[],
  file: string,
  recorder: Recorder,
): ValueFinding[] {
  const circumstances = { ...circumstancesOf(kind, metadataSchema.parse(name), file, recorder.scope), builtName };
  // The path of an entry is its index.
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

/** `kind` and `metadata` say what a finding is reported on. */
export function checkSettings(
  groups: Iterable<SettingGroup>,
  kind: KindName,
  metadata: Metadata,
  recorder: Recorder,
): void {
  for (const { located, settings } of groups) {
    const circumstances = circumstancesOf(kind, metadata, located.file, recorder.scope);
    recorder.record({ ...circumstances, type: 'settings', settings }, located, false);
  }
}
