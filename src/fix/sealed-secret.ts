import { SECRET } from '../kinds/secret.ts';
import { type Fields, fieldsAt, textAt } from '../text/fields.ts';
import { Problem } from '../text/problem.ts';
import { SEALED_SECRETS_PREFIX, SEALED_SECRET } from '../tools/sealed-secrets.ts';
import { parseJson } from '../yaml/json.ts';
import { type PlainSecret, onlyNamespaceOf, metadataOfMaker, metadataOfTemplate } from './plain-secret.ts';
import { outputOfProgram } from './program.ts';

/** `flags` say where kubeseal gets its key. */
export async function sealedSecretOf(plain: PlainSecret, flags: readonly string[]): Promise<Fields> {
  const { secret } = plain;
  const namespace = onlyNamespaceOf(plain);
  // Without the annotations, one of which could widen the scope.
  const input = {
    apiVersion: 'v1',
    kind: SECRET.name,
    metadata: { name: secret.metadata.name, namespace },
    data: Object.fromEntries(secret.data),
  };
  const output = await outputOfProgram(
    'kubeseal',
    ['--format=json', '--scope=strict', ...flags],
    JSON.stringify(input),
  );
  const encryptedData = fieldsAt(parseJson(output), 'spec', 'encryptedData');
  if (![...secret.data.keys()].every((key) => textAt(encryptedData, key) !== ''))
    throw new Problem('kubeseal did not seal every key');
  const isNoScope = (annotation: string): boolean =>
    !annotation.startsWith(SEALED_SECRETS_PREFIX) || !annotation.endsWith('-wide');
  return {
    apiVersion: SEALED_SECRET.apiVersions[0],
    kind: SEALED_SECRET.name,
    metadata: metadataOfMaker(secret, namespace),
    spec: {
      encryptedData,
      template: {
        metadata: { name: secret.metadata.name, namespace, ...metadataOfTemplate(secret, isNoScope) },
        type: secret.type,
        immutable: secret.immutable || undefined,
      },
    },
  };
}
