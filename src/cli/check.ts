import { dirname } from 'node:path';
import { checkPaths } from '../check/check.ts';
import { findPolicy } from '../check/find-policy.ts';
import { checkHistory, checkSince, repositoryOf } from '../check/history.ts';
import { loadPolicy } from '../policy/policy.ts';
import type { Report } from '../scan/report.ts';
import { showPath } from '../text/words.ts';
import { printReport, type ReportFlags } from './report.ts';

export interface CheckFlags extends ReportFlags {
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
  const policyFile = flags.policy ?? findPolicy(paths);
  const scope = {
    policy: loadPolicy(policyFile),
    policyFolder: policyFile && dirname(policyFile),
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
  if (flags.policy === undefined && policyFile !== undefined)
    report.notes.push(`Using the policy ${showPath(policyFile)}.`);
  printReport(report, flags);
}
