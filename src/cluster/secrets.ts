import type { ObjectName } from '../kinds/metadata.ts';
import { type Secret, secretSchema } from '../kinds/secret.ts';
import { parseAs } from '../kinds/shape.ts';
import { causeOf, Problem } from '../text/problem.ts';
import { qualifiedName } from '../text/words.ts';
import type { Cluster } from './client.ts';
import { pathTo, SECRETS } from './paths.ts';

export const unreadableSecret = (secret: ObjectName, error: unknown): Problem =>
  new Problem(`cannot read Secret ${qualifiedName(secret)}: ${causeOf(error)}`, { cause: error });

export async function readSecret(cluster: Cluster, secret: ObjectName, deadline?: number): Promise<Secret> {
  try {
    const { body } = await cluster.call(pathTo(SECRETS, secret.namespace, secret.name), { deadline });
    return parseAs(secretSchema, body, 'Secret');
  } catch (error) {
    throw unreadableSecret(secret, error);
  }
}
