import { setTimeout as sleep } from 'node:timers/promises';
import type { Assumption } from '../follow/question.ts';
import { rotation } from '../follow/rotation.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { defaultPolicy } from '../policy/policy.ts';
import { type RotationVerdict, describeStep } from '../report/rotation-steps.ts';
import { renderRotation, type Rotation } from '../report/rotation.ts';
import { SECOND } from '../text/time.ts';
import { connect } from './connect.ts';
import type { ClusterFlags } from './options.ts';
import { printResult, type ResultFlags } from './output.ts';

export interface RotationFlags extends ClusterFlags, ResultFlags {
  readonly since?: number;
  readonly wait?: number;
  readonly key?: readonly string[];
  readonly assume?: readonly Assumption[];
}

const MIN_PAUSE = 2 * SECOND;
const EXIT_STATUS: Record<RotationVerdict, number> = { complete: 0, behind: 1, unknown: 2 };

export async function run(name: ObjectName, flags: RotationFlags): Promise<void> {
  const cluster = await connect(flags);
  // No finding is shown, so the policy does not matter.
  const policy = defaultPolicy({ reason: 'none given' });
  const question = { secret: name, since: flags.since, keys: flags.key, assumptions: flags.assume ?? [] };
  let pause = MIN_PAUSE;
  async function ask(): Promise<Rotation> {
    const start = Date.now();
    const answer = await rotation({ cluster, policy, now: cluster.now() }, question);
    // On a large cluster, waiting must not keep the API server busy.
    pause = Math.max(MIN_PAUSE, 3 * (Date.now() - start));
    return answer;
  }
  const end = Date.now() + (flags.wait ?? 0);
  let result = await ask();
  let lastSaid = '';
  while (result.verdict !== 'complete' && Date.now() < end) {
    const [waitingFor = ''] = result.steps.filter(({ verdict }) => verdict !== 'complete').map(describeStep);
    if (waitingFor !== lastSaid) process.stderr.write(`Waiting: ${waitingFor}\n`);
    lastSaid = waitingFor;
    await sleep(Math.min(pause, Math.max(0, end - Date.now())));
    result = await ask();
  }
  printResult(flags, renderRotation(result));
  process.exitCode = EXIT_STATUS[result.verdict];
}
