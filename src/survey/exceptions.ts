import type { Call, Cluster } from '../cluster/client.ts';
import { itemsOfKind } from '../cluster/list-kind.ts';
import { type ObjectName, storedIdentityOf } from '../kinds/metadata.ts';
import { SECRET_EXCEPTION, wellFormedException } from '../kinds/secret-exception.ts';
import type { Delegation } from '../policy/exceptions.ts';
import { GatheredExceptions } from '../policy/gathered-exceptions.ts';

export interface StoredExceptions {
  readonly exceptions: GatheredExceptions;
  /** How many are well-formed, whether or not there was room for them. */
  readonly count: number;
  readonly malformed: readonly ObjectName[];
}

/** Reads the cluster's SecretExceptions, a page at a time. */
export async function readExceptions(
  cluster: Cluster,
  delegation: Delegation | undefined,
  now: number,
  namespace?: string,
  call?: Call,
): Promise<StoredExceptions> {
  const exceptions = new GatheredExceptions(delegation, now);
  const malformed: ObjectName[] = [];
  let count = 0;
  for await (const item of itemsOfKind(cluster, SECRET_EXCEPTION, namespace, call)) {
    const exception = wellFormedException(item);
    if (exception) {
      exceptions.add(exception);
      count++;
    } else malformed.push(storedIdentityOf(item));
  }
  return { exceptions, count, malformed };
}
