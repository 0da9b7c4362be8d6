import { setTimeout as sleep } from 'node:timers/promises';
import { type Rotation, rotation, type RotationVerdict } from '../follow/rotation.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { loadPolicy } from '../policy/policy.ts';
import { SECOND } from '../text/time.ts';
import { qualifiedName } from '../text/words.ts';
import { connect } from './connect.ts';
import type { ClusterFlags } from './options.ts';
import { columns, indented, printResult, type ResultFlags, titled } from './output.ts';

export interface RotationFlags extends ClusterFlags, ResultFlags {
  readonly since?: number;
  readonly wait?: number;
}

const PAUSE = 2 * SECOND;
const EXIT_STATUS: Record<RotationVerdict, number> = { complete: 0, behind: 1, unknown: 2 };
const ANSWERS: Record<RotationVerdict, string> = {
  complete: 'Yes, as far as the cluster shows: nothing in it is behind.',
  behind: 'Not yet.',
  unknown: 'Cannot tell.',
};
const STEP_MARKS: Record<RotationVerdict, string> = { complete: 'ok', behind: 'behind', unknown: 'unknown' };

function linesOf({ secret, verdict, steps, containers, notProved, notes }: Rotation): string[] {
  const listed = containers.filter(({ state }) => state !== 'current');
  const commands = [...new Set(containers.flatMap(({ restart }) => restart ?? []))];
  const rows = listed.map(({ state, workload, pod, container, how, startedAt }) => [
    state,
    workload,
    `${pod}/${container}`,
    how,
    `started ${startedAt ?? 'at an unknown time'}`,
  ]);
  return [
    `May the old value of ${qualifiedName(secret)} be revoked? ${ANSWERS[verdict]}`,
    ...indented(columns(steps.map((step) => [STEP_MARKS[step.verdict], step.message]))),
    ...titled('Containers', columns(rows)),
    ...titled('To restart them', commands),
    ...titled('Not proved', [...notProved, ...notes]),
  ];
}

export async function run(name: ObjectName, flags: RotationFlags): Promise<void> {
  const cluster = await connect(flags);
  const policy = loadPolicy(undefined);
  const end = Date.now() + (flags.wait ?? 0);
  for (let told = ''; ;) {
    const result = await rotation({ cluster, policy, now: cluster.now() }, name, flags.since);
    const waitingFor = result.steps.find(({ verdict }) => verdict !== 'complete')?.message;
    if (waitingFor === undefined || Date.now() >= end) {
      printResult(flags, result, linesOf(result));
      process.exitCode = EXIT_STATUS[result.verdict];
      return;
    }
    if (waitingFor !== told) process.stderr.write(`Waiting: ${waitingFor}\n`);
    told = waitingFor;
    await sleep(Math.min(PAUSE, Math.max(0, end - Date.now())));
  }
}
