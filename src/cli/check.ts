import { checkPaths } from '../check/check.ts';
import type { ReportOptions } from '../report/formats.ts';
import { Problem } from '../text/problem.ts';
import { scopeOfCheck } from './check-scope.ts';
import type { SeveralClustersFlags } from './options.ts';
import { printAside } from './output.ts';
import { printReport } from './report.ts';

export interface CheckFlags extends ReportOptions, SeveralClustersFlags {
  readonly live?: boolean;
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
  const { exclude = [], since, history, render } = flags;
  const paths = given.length > 0 ? given : ['.'];
  if (!flags.live && (flags.contexts ?? flags.context ?? flags.kubeconfig) !== undefined)
    throw new Problem('--kubeconfig, --context and --contexts go only with --live');
  // Only --live pays for loading the client.
  const clusters = flags.live ? (await import('./connect.ts')).clustersOf(flags) : undefined;
  const credentials = clusters && new Map<string, Buffer>();
  const scope = { ...scopeOfCheck(paths, flags), credentials };
  const announce = (message: string): void => printAside([message]);
  const report = await checkPaths(
    { paths, exclude, stdin: () => process.stdin, render, since, history, announce },
    scope,
  );
  if (clusters && credentials) await (await import('../check/live.ts')).markLive(report, credentials, clusters);
  report.failsOnNotChecked = flags.failOnNotChecked ?? false;
  printReport(report, flags);
}
