import { setTimeout as sleep } from 'node:timers/promises';
import type { Assumption } from '../follow/question.ts';
import { rotation } from '../follow/rotation.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { type RotationVerdict } from '../report/rotation-steps.ts';
import { firstObstacleOf, renderRotation, type Rotations } from '../report/rotation.ts';
import { SECOND } from '../text/time.ts';
import { clustersOf } from './connect.ts';
import type { SeveralClustersFlags } from './options.ts';
import { printResult, type ResultFlags } from './output.ts';
import { readValue } from './value-input.ts';

export interface RotationFlags extends SeveralClustersFlags, ResultFlags {
  readonly since?: number;
  readonly wait?: number;
  readonly volumeDelay?: number;
  readonly key?: readonly string[];
  readonly assume?: readonly Assumption[];
  readonly oldValue?: string;
}

const MIN_PAUSE = 2 * SECOND;
const EXIT_STATUS: Record<RotationVerdict, number> = { complete: 0, behind: 1, unknown: 2 };

export async function run(secret: ObjectName, flags: RotationFlags): Promise<void> {
  const clusters = clustersOf(flags);
  const oldValue = flags.oldValue === undefined ? undefined : await readValue(flags.oldValue);
  const { since, key: keys, assume: assumptions = [], volumeDelay } = flags;
  const question = { secret, since, keys, assumptions, oldValue, volumeDelay };
  let pause = MIN_PAUSE;
  async function ask(): Promise<Rotations> {
    const start = Date.now();
    const answer = await rotation(clusters, question);
    // On a large cluster, waiting must not keep the API server busy.
    pause = Math.max(MIN_PAUSE, 3 * (Date.now() - start));
    return answer;
  }
  const end = Date.now() + (flags.wait ?? 0);
  let result = await ask();
  let lastSaid = '';
  while (result.verdict !== 'complete' && Date.now() < end) {
    const waitingFor = firstObstacleOf(result);
    if (waitingFor !== lastSaid) process.stderr.write(`Waiting: ${waitingFor}\n`);
    lastSaid = waitingFor;
    await sleep(Math.min(pause, Math.max(0, end - Date.now())));
    result = await ask();
  }
  process.exitCode = EXIT_STATUS[result.verdict];
  printResult(flags, renderRotation(result, flags.contexts !== undefined));
}
