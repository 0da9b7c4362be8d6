import { checkPaths } from '../check/check.ts';
import { loadPolicy } from '../policy/policy.ts';
import { printReport, type ReportFlags } from './report.ts';

export interface CheckFlags extends ReportFlags {
  readonly namespace?: string;
  readonly source?: string;
  readonly app?: string;
  readonly exclude?: string[];
}

export async function run(paths: string[], flags: CheckFlags): Promise<void> {
  const { namespace, source, app, exclude = [] } = flags;
  const scope = { policy: loadPolicy(flags.policy), namespace, actor: { source, app }, now: Date.now() };
  printReport(await checkPaths(paths.length > 0 ? paths : ['.'], exclude, () => process.stdin, scope), flags);
}
