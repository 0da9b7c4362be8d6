import { parseAs } from '../objects/fields.ts';
import { type Secret, secretSchema } from '../objects/secret.ts';
import { causeOf, Problem } from '../problem.ts';
import { qualifiedName } from '../text.ts';
import type { Cluster } from './client.ts';
import { type ObjectName, pathTo, SECRETS } from './paths.ts';

export async function readSecret(cluster: Cluster, secret: ObjectName, deadline?: number): Promise<Secret> {
  try {
    const { body } = await cluster.call(pathTo(SECRETS, secret.namespace, secret.name), { deadline });
    return parseAs(secretSchema, body, 'Secret');
  } catch (error) {
    throw new Problem(`cannot read Secret ${qualifiedName(secret)}: ${causeOf(error)}`, { cause: error });
  }
}
