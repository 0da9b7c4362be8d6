import type { Cluster } from '../cluster/client.ts';
import { decryptionReader } from '../cluster/kustomizations.ts';
import type { Lookups } from '../cluster/lookups.ts';
import { ownerReader } from '../cluster/owners.ts';
import { redactError } from '../logging/redact.ts';
import { SECOND } from '../text/time.ts';
import { EventQueue } from './events.ts';
import type { LiveExceptions } from './live-exceptions.ts';
import type { Telemetry } from './record.ts';

/** Well inside the 5 s that the chart gives a review. */
const LOOKUP_DEADLINE = 1.5 * SECOND;

/** What the webhook asks of a cluster, with each failure logged and counted. */
export function clusterServices(
  cluster: Cluster,
  exceptions: LiveExceptions,
  { log, metrics }: Telemetry,
): { lookups: Lookups; events: EventQueue } {
  const lookupFailed = (error: unknown, object: string): void => {
    metrics.errors.inc({ stage: 'lookup' });
    log.warn({ object, error: redactError(error) }, 'cannot read an object that a rule needs');
  };
  return {
    lookups: {
      decryption: decryptionReader(cluster, lookupFailed, LOOKUP_DEADLINE),
      exceptions: (namespace) => exceptions.refresh(namespace),
      owner: ownerReader(cluster, lookupFailed, LOOKUP_DEADLINE),
    },
    events: new EventQueue(cluster, (result, error) => {
      metrics.events.inc({ result });
      if (result === 'failed') log.warn({ error: redactError(error) }, 'cannot create an Event');
    }),
  };
}
