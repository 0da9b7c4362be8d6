import { setTimeout as sleep } from 'node:timers/promises';
import { rotation } from '../follow/rotation.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { defaultPolicy } from '../policy/policy.ts';
import { describeStep, renderRotation, type Rotation, type RotationVerdict } from '../report/rotation.ts';
import { SECOND } from '../text/time.ts';
import { connect } from './connect.ts';
import type { ClusterFlags } from './options.ts';
import { printResult, type ResultFlags } from './output.ts';

export interface RotationFlags extends ClusterFlags, ResultFlags {
  readonly since?: number;
  readonly wait?: number;
}

const PAUSE = 2 * SECOND;
const EXIT_STATUS: Record<RotationVerdict, number> = { complete: 0, behind: 1, unknown: 2 };

export async function run(name: ObjectName, flags: RotationFlags): Promise<void> {
  const cluster = await connect(flags);
  // No finding is shown, so the policy does not matter.
  const policy = defaultPolicy({ reason: 'none given' });
  const ask = (): Promise<Rotation> => rotation({ cluster, policy, now: cluster.now() }, name, flags.since);
  const end = Date.now() + (flags.wait ?? 0);
  let result = await ask();
  let lastSaid = '';
  while (result.verdict !== 'complete' && Date.now() < end) {
    const [waitingFor = ''] = result.steps.filter(({ verdict }) => verdict !== 'complete').map(describeStep);
    if (waitingFor !== lastSaid) process.stderr.write(`Waiting: ${waitingFor}\n`);
    lastSaid = waitingFor;
    await sleep(Math.min(PAUSE, Math.max(0, end - Date.now())));
    result = await ask();
  }
  printResult(flags, renderRotation(result));
  process.exitCode = EXIT_STATUS[result.verdict];
}
