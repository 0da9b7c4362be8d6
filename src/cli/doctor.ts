import { runChecks } from '../doctor/run-checks.ts';
import { type Diagnosis, renderDiagnoses } from '../report/doctor.ts';
import { connect } from './connect.ts';
import type { ClusterFlags } from './options.ts';
import { printResult, type ResultFlags } from './output.ts';

export interface DoctorFlags extends ClusterFlags, ResultFlags {
  readonly name?: string;
  readonly namespace?: string;
  readonly canaryNamespace: string;
  readonly failOn: 'deny' | 'warn' | 'record';
}

export async function run(flags: DoctorFlags): Promise<void> {
  const checks = await runChecks(await connect(flags), { ...flags, now: Date.now() });
  printResult(flags, renderDiagnoses(checks));
  const has = (status: Diagnosis['status']): boolean => checks.some((check) => check.status === status);
  if (has('fail') || (flags.failOn !== 'deny' && has('warn'))) process.exitCode = 1;
  else if (has('unknown')) process.exitCode = 2;
}
