import { relative, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { SECRET } from '../kinds/secret.ts';
import type { SopsRules } from '../repository/sops/marks.ts';
import { textAt, fieldsAt, type Fields } from '../text/fields.ts';
import { parseJson } from '../yaml/json.ts';
import { parseYaml } from '../yaml/parse.ts';
import { type ManifestFile, type PlacedDocument, withLineEndsOf } from './manifest-file.ts';
import { ByHand } from './plain-secret.ts';
import { outputOfProgram } from './program.ts';

/** The object stays readable, so that kustomize and Flux can handle it. */
const ONLY_VALUES = '^(data|stringData)$';

/** `---` before another, or at the end */
const EMPTY_DOCUMENT = /^---\s*(?=^---|$(?![^]))/gm;
/** `ENC[AES256_GCM,data:abc,iv:abc,tag:abc,type:str]` */
const ENCRYPTED_TEXT = /^ENC\[.*,type:str\]$/;

/** The text of a file of Secrets, encrypted by the rule of the nearest .sops.yaml that has one for it. */
export async function encryptedBySops(file: ManifestFile, rules: SopsRules): Promise<string> {
  const isSecret = ({ parsed }: PlacedDocument): boolean =>
    textAt(parsed?.value, 'kind') === SECRET.name && !('sops' in fieldsAt(parsed?.value));
  if (!file.documents.every(isSecret))
    throw new ByHand('sops takes a file as a whole; split it, so that this one holds only plain Secrets, and no List');
  if (file.encoding !== 'utf8') throw new ByHand('sops reads only UTF-8; save the file as that');
  const [rule] = rules.rulesFor(file.path);
  if (!rule) throw new ByHand('no .sops.yaml above it has a rule for it; add one that names your keys');
  const type = parseJson(file.text.replace(/^\uFEFF/, '')) === undefined ? 'yaml' : 'json';
  const flags = [
    `--filename-override=${relative(rule.folder, resolve(file.path))}`,
    ...(rule.choosesKeys ? [] : [`--encrypted-regex=${ONLY_VALUES}`]),
    `--input-type=${type}`,
    `--output-type=${type}`,
  ];
  const input = file.text
    .replace(/^\uFEFF/, '')
    .replaceAll('\r\n', '\n')
    .replace(EMPTY_DOCUMENT, '');
  const output = await outputOfProgram('sops', ['encrypt', ...flags], input, rule.folder);
  const objects = objectsOfSops(output);
  if (objects.length !== file.documents.length)
    throw new ByHand('sops would make an object of a document that has only comments; remove that, or its "---"');
  if (!objects.every((object, index) => isSameSecret(fieldsAt(file.documents[index]?.parsed?.value), object)))
    throw new ByHand(
      rule.choosesKeys
        ? `its rule in .sops.yaml does not encrypt just the values, or sops reads it otherwise than kubectl; use encrypted_regex: ${ONLY_VALUES}`
        : 'sops reads something in it otherwise than kubectl, such as a date or a key named y; put that in quotes',
    );
  return withLineEndsOf(file.text, output);
}

/** Whether sops has encrypted each value as a text, under the same key, and left the rest as it was. */
function isSameSecret(plain: Fields, { sops: _, ...encrypted }: Fields): boolean {
  const withoutValues = (secret: Fields, isValue: (value: unknown) => boolean): Fields => {
    const keysOf = (field: string): string[] =>
      Object.entries(fieldsAt(secret, field)).flatMap(([key, value]) => (!value || isValue(value) ? [key] : []));
    return { ...secret, data: keysOf('data'), stringData: keysOf('stringData') };
  };
  return isDeepStrictEqual(
    withoutValues(plain, () => true),
    withoutValues(encrypted, (value) => ENCRYPTED_TEXT.test(String(value))),
  );
}

/** Without their comments, which are not encrypted. */
export const objectsOfSops = (text: string): Fields[] => parseYaml(text).map(({ value }) => fieldsAt(value));
