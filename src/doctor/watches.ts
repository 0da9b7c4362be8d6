import type { WatchStates } from '../admission/canary.ts';
import { STALE_VIEW_TRUSTED_FOR } from '../policy/exceptions.ts';
import type { Diagnosis } from '../report/doctor.ts';
import { MINUTE } from '../text/time.ts';
import type { ReplicaAnswer } from './canaries.ts';
import { diagnoses } from './diagnosis.ts';
import { REINSTALL } from './installation.ts';

const { ok, warn, fail } = diagnoses('watches');

const LOOK_IN_LOGS = `Look for "watch" in the replicas' logs. If its account has lost a right: ${REINSTALL}`;

/** Only a replica knows whether its watches work, and only those that answered a canary have said. */
export function checkWatches(replicas: readonly ReplicaAnswer[]): Diagnosis[] {
  if (replicas.length === 0) return [];
  const isDown = (resource: keyof WatchStates): boolean =>
    replicas.some(({ watches }) => watches?.[resource] === 'broken' || watches?.[resource] === 'starting');
  const faults = [
    isDown('secretexceptions') &&
      fail(
        `a replica is not watching the SecretExceptions: it misses new and deleted ones, and after ${STALE_VIEW_TRUSTED_FOR / MINUTE} minutes none counts`,
        LOOK_IN_LOGS,
      ),
    isDown('namespaces') &&
      fail('a replica is not watching the Namespaces, so it goes by the labels that it last saw', LOOK_IN_LOGS),
    isDown('configmaps') &&
      warn("a replica is not watching the policy's ConfigMap, so a change takes up to two minutes", LOOK_IN_LOGS),
    replicas.some(({ watches }) => !watches) &&
      warn('a replica is too old to say whether its watches work', 'Upgrade the image.'),
  ].filter((fault) => fault !== false);
  return faults.length > 0 ? faults : [ok('no replica that answered has a broken watch')];
}
