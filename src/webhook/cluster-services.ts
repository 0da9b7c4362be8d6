import type { AdmissionLookups } from '../admission/subject.ts';
import type { Cluster } from '../cluster/client.ts';
import { decryptionReader } from '../cluster/kustomizations.ts';
import { withTurnsForLargeAnswers } from '../cluster/large-answers.ts';
import { ownerReader } from '../cluster/owners.ts';
import { redactError } from '../logging/redact.ts';
import type { GatheredExceptions } from '../policy/gathered-exceptions.ts';
import type { Policy } from '../policy/policy.ts';
import { readExceptions } from '../survey/exceptions.ts';
import { SECOND } from '../text/time.ts';
import { EventQueue } from './events.ts';
import type { LiveExceptions } from './live-exceptions.ts';
import type { Telemetry } from './record.ts';

/** Together these stay inside the 5 s that the chart gives a review. */
const LOOKUP_DEADLINE = 1.5 * SECOND;
const EXCEPTIONS_DEADLINE = SECOND;

/** Reads a namespace's exceptions anew. Reviews that ask at the same time share the answer. */
function exceptionReader(cluster: Cluster, live: LiveExceptions, policy: () => Policy): AdmissionLookups['exceptions'] {
  const readings = new Map<string, Promise<GatheredExceptions | undefined>>();
  async function read(namespace: string): Promise<GatheredExceptions | undefined> {
    const call = { signal: AbortSignal.timeout(EXCEPTIONS_DEADLINE) };
    try {
      return (await readExceptions(cluster, policy().delegation, Date.now(), namespace, call)).exceptions;
    } catch {
      return undefined;
    } finally {
      readings.delete(namespace);
    }
  }
  return (namespace) => {
    if (live.isFull(namespace)) return Promise.resolve('full');
    const reading = readings.get(namespace) ?? read(namespace);
    readings.set(namespace, reading);
    return reading;
  };
}

/** What the webhook asks of a cluster, with each failure logged and counted. */
export function clusterServices(
  cluster: Cluster,
  exceptions: LiveExceptions,
  policy: () => Policy,
  { log, metrics }: Telemetry,
): { lookups: AdmissionLookups; events: EventQueue } {
  const lookupFailed = (error: unknown, object: string): void => {
    metrics.errors.inc({ stage: 'lookup' });
    log.warn({ object, error: redactError(error) }, 'cannot read an object that a rule needs');
  };
  const inTurns = withTurnsForLargeAnswers(cluster);
  return {
    lookups: {
      decryption: decryptionReader(inTurns, lookupFailed, LOOKUP_DEADLINE),
      exceptions: exceptionReader(inTurns, exceptions, policy),
      owner: ownerReader(inTurns, lookupFailed, LOOKUP_DEADLINE),
    },
    events: new EventQueue(cluster, (result, error) => {
      metrics.events.inc({ result });
      if (result === 'failed') log.warn({ error: redactError(error) }, 'cannot create an Event');
    }),
  };
}
