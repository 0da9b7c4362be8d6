import { relative, resolve } from 'node:path';
import { SECRET } from '../kinds/secret.ts';
import type { SopsRules } from '../repository/sops/marks.ts';
import { textAt, fieldsAt, type Fields } from '../text/fields.ts';
import { Problem } from '../text/problem.ts';
import { parseJson } from '../yaml/json.ts';
import { parseYaml } from '../yaml/parse.ts';
import { type ManifestFile, type PlacedDocument, withLineEndsOf } from './manifest-file.ts';
import { ByHand } from './plain-secret.ts';
import { outputOfProgram } from './program.ts';

/** The object stays readable, so that kustomize and Flux can handle it. */
const ONLY_VALUES = '^(data|stringData)$';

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
    `--encrypted-regex=${ONLY_VALUES}`,
    `--input-type=${type}`,
    `--output-type=${type}`,
  ];
  const output = await outputOfProgram(
    'sops',
    ['encrypt', ...flags],
    file.text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n'),
    rule.folder,
  );
  const keysOf = (document: unknown): string =>
    ['data', 'stringData'].map((field) => Object.keys(fieldsAt(document, field))).join();
  const before = file.documents.map(({ parsed }) => keysOf(parsed?.value));
  if (objectsOfSops(output).map(keysOf).join('\n') !== before.join('\n'))
    throw new Problem('sops did not give back every key');
  return withLineEndsOf(file.text, output);
}

/** Without their comments, which are not encrypted. */
export function objectsOfSops(text: string): Fields[] {
  const objects = parseYaml(text).map(({ value }) => fieldsAt(value));
  return objects.filter((object) => 'sops' in object && 'kind' in object);
}
