import { dirname } from 'node:path';
import { checkPaths } from '../check/check.ts';
import { policyFor } from '../check/find-policy.ts';
import type { ReportOptions } from '../report/formats.ts';
import { printAside } from './output.ts';
import { printReport } from './report.ts';

export interface CheckFlags extends ReportOptions {
  readonly policy?: string;
  readonly namespace?: string;
  readonly source?: string;
  readonly app?: string;
  readonly exclude?: string[];
  readonly since?: string;
  readonly history?: boolean;
  readonly render?: boolean;
  readonly failOnNotChecked?: boolean;
}

export async function run(given: string[], flags: CheckFlags): Promise<void> {
  const { namespace, source, app, exclude = [], since, history, render } = flags;
  const paths = given.length > 0 ? given : ['.'];
  const policy = policyFor(paths, flags.policy);
  const scope = {
    policy,
    policyFolder: policy.origin.source === 'file' ? dirname(policy.origin.file) : undefined,
    namespace,
    actor: { source, app },
    now: Date.now(),
  };
  const announce = (message: string): void => printAside([message]);
  const report = await checkPaths(
    { paths, exclude, stdin: () => process.stdin, render, since, history, announce },
    scope,
  );
  report.failsOnNotChecked = flags.failOnNotChecked ?? false;
  printReport(report, flags);
}
