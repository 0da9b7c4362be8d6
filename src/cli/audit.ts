import { dump } from 'js-yaml';
import { suggestAllowlist } from '../audit/suggest.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { auditWith } from './audit-with.ts';
import type { ClusterFlags } from './options.ts';
import { printReport, printUnchecked, type ReportFlags } from './report.ts';

export interface AuditFlags extends ClusterFlags, ReportFlags {
  readonly namespace?: string;
  readonly suggestAllowlist?: boolean;
  readonly all?: boolean;
  readonly whoCan?: ObjectName;
}

export async function run(flags: AuditFlags): Promise<void> {
  const { report } = await auditWith(flags);
  if (!flags.suggestAllowlist) {
    printReport(report, flags);
    return;
  }
  const suggestion = { allowlist: suggestAllowlist(report.findings, flags.failOn, Date.now()) };
  process.exitCode = report.exitStatus(flags.failOn);
  process.stdout.write(
    flags.format === 'json'
      ? `${JSON.stringify(suggestion, null, 2)}\n`
      : dump(suggestion, { flowLevel: 3, lineWidth: -1, skipInvalid: true }),
  );
  printUnchecked(report);
}
