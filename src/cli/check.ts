import { dirname } from 'node:path';
import { checkPaths } from '../check/check.ts';
import { policyFor } from '../check/find-policy.ts';
import { checkHistory, checkSince, repositoryOf } from '../check/history.ts';
import type { ReportOptions } from '../report/formats.ts';
import type { Report } from '../scan/report.ts';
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
}

export async function run(given: string[], flags: CheckFlags): Promise<void> {
  const { namespace, source, app, exclude = [], since, render } = flags;
  const paths = given.length > 0 ? given : ['.'];
  const policy = policyFor(paths, flags.policy);
  const scope = {
    policy,
    policyFolder: policy.origin.source === 'file' ? dirname(policy.origin.file) : undefined,
    namespace,
    actor: { source, app },
    now: Date.now(),
  };
  const repository = since !== undefined || flags.history ? repositoryOf(paths) : undefined;
  const now = await checkPaths(
    { paths, exclude, stdin: () => process.stdin, render, tracksValues: repository !== undefined },
    scope,
  );

  let report: Report = now;
  if (repository) {
    const options = { paths, exclude, scope: now.scope, repository };
    report = await (since === undefined ? checkHistory(now, options) : checkSince(since, now, options));
  }
  printReport(report, flags);
}
