// Runs the rules on values, in each of the three forms that a file can give them.
import { basename, extname } from 'node:path';
import type { KindName } from '../kinds/kind.ts';
import { type Metadata, metadataSchema } from '../kinds/metadata.ts';
import { SECRET } from '../kinds/secret.ts';
import type { Setting } from '../kinds/setting.ts';
import type { EmbeddedSecret } from '../repository/embedded.ts';
import { isSopsText } from '../repository/file-types.ts';
import { isGitCryptKey, LockedFile } from '../repository/git/git-crypt.ts';
import type { GeneratedEntry } from '../repository/kustomize/env-file.ts';
import type { Generated } from '../repository/kustomize/generator.ts';
import type { Located } from '../repository/located.ts';
import { FileTooLarge } from '../repository/read.ts';
import type { SettingGroup } from '../repository/settings.ts';
import { mayBeKeystore } from '../repository/text-files.ts';
import type { FileVersion } from '../repository/tree.ts';
import { STDIN } from '../repository/working-tree.ts';
import { causeOf } from '../text/problem.ts';
import type { Path } from '../text/words.ts';
import { holdsPrivateKey } from '../values/keystore.ts';
import { passwordsOfUsers } from '../values/user-list.ts';
import type { DocumentText } from '../yaml/stream.ts';
import type { Recorder } from './recorder.ts';
import type { CheckFinding } from './sameness.ts';
import { circumstancesOf, looseMetadata, secretSubject, unlistedKind } from './subjects.ts';

/** `isObject`: it is a complete Secret as it will be applied, and so goes into the inventory. */
export function checkSecret(secret: EmbeddedSecret, isObject: boolean, recorder: Recorder): void {
  const subject = secretSubject(secret, recorder.scope);
  const pathOfKey = (key: string): Path => [subject.secret.literal.stringData.has(key) ? 'stringData' : 'data', key];
  recorder.record(subject, { ...secret, pathOfKey }, isObject);
}

/** Judges the entries that a file gives to a kustomize generator. */
export function checkGenerated(
  { kind, builtName, definedIn, ...name }: Generated,
  entries: readonly GeneratedEntry[],
  file: string,
  recorder: Recorder,
): CheckFinding[] {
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
  const indexes = new Map(entries.map(({ key }, index) => [key, index]));
  const pathOfKey = (key: string): Path => [indexes.get(key) ?? 0];
  const values = entries.map(({ key, value }) => [key, Buffer.from(value)] as const);
  return recorder.record({ ...circumstances, type: 'generator', values }, { ...located, pathOfKey }, true);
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

export const FILE_KIND = unlistedKind('File', 'Cluster');

/** `signing.secret`, `password-of-admin.txt` */
const FILE_OF_PASSWORD = /\.secret$|^password[-_][\w-]{1,80}\.txt$/;

/** Searches a text whose structure is not known: a file that a template loads, or what could not be parsed of one. */
export function checkText(file: string, { text, firstLine }: DocumentText, recorder: Recorder, holds?: string): void {
  const lineOf: Located['lineOf'] = (_path, inText = 1) => firstLine + inText - 1;
  // All of a file such as `token.txt` may be one credential.
  const key = file === STDIN ? 'stdin' : basename(file);
  const asValue = FILE_OF_PASSWORD.test(key) ? 'password' : basename(key, '.txt');
  // A list of users is known by its whole name.
  const meaning = holds ?? (passwordsOfUsers(key, text).length > 0 ? key : asValue);
  const settings: Setting[] = [{ noun: 'file', key, meaning, value: text.trimEnd(), path: [] }];
  const located = { value: undefined, file, origin: 'literal parts', isLoose: true, lineOf } as const;
  checkSettings([{ located, settings }], FILE_KIND, looseMetadata({}), recorder);
}

const checkBinaryKey = (file: string, bytes: Buffer, recorder: Recorder): void =>
  checkText(file, { text: bytes.toString('base64'), firstLine: 1 }, recorder, 'privateKey');

function checkKeystore(file: string, bytes: Buffer, recorder: Recorder): void {
  const message = 'a keystore, which was not opened; if it holds a private key, replace that and take it out of Git';
  if (holdsPrivateKey(bytes)) checkBinaryKey(file, bytes, recorder);
  else recorder.scan.report.notChecked.push({ file, message, reason: 'keystore' });
}

/**
 * Searches a file that nothing is known to apply, so one that cannot be read is no error. Returns whether it is one that
 * SOPS would be used for.
 */
export function searchText({ path: file, bytes }: FileVersion, source: () => string, recorder: Recorder): boolean {
  let text: string;
  try {
    text = source();
  } catch (error) {
    if (error instanceof LockedFile) throw error;
    const isProgram = error instanceof FileTooLarge && extname(file) === '';
    if (!isProgram) recorder.scan.report.notChecked.push({ file, message: causeOf(error) });
    return false;
  }
  if (text.includes('\0')) {
    if (isGitCryptKey(text)) checkBinaryKey(file, bytes(), recorder);
    else if (mayBeKeystore(file)) checkKeystore(file, bytes(), recorder);
    return false;
  }
  const hasFound = recorder.watchForValues();
  checkText(file, { text, firstLine: 1 }, recorder);
  return hasFound() || isSopsText(file);
}
