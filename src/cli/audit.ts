import { dump } from 'js-yaml';
import { suggestAllowlist } from '../audit/suggest.ts';
import { writeReports } from '../audit/write-reports.ts';
import { rowsOf } from '../inventory/rows.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { htmlReport } from '../report/html/page.ts';
import type { Report } from '../scan/report.ts';
import { auditWith, type SurveyFlags } from './audit-with.ts';
import { printReport, printUnchecked, type ReportFlags } from './report.ts';

export interface AuditFlags extends SurveyFlags, Omit<ReportFlags, 'format'> {
  readonly format: ReportFlags['format'] | 'html';
  readonly suggestAllowlist?: boolean;
  readonly writeReports?: boolean;
  readonly exitZero?: boolean;
  readonly whoCan?: ObjectName;
}

function printSuggestion(report: Report, { failOn, format }: AuditFlags): void {
  const suggestion = { allowlist: suggestAllowlist(report.findings, failOn, Date.now()) };
  process.stdout.write(
    format === 'json'
      ? `${JSON.stringify(suggestion, null, 2)}\n`
      : dump(suggestion, { flowLevel: 3, lineWidth: -1, skipInvalid: true }),
  );
  printUnchecked(report);
}

export async function run(flags: AuditFlags): Promise<void> {
  const { scan, cluster } = await auditWith(flags);
  const { report } = scan;
  const { format } = flags;
  if (flags.writeReports) await writeReports(cluster, scan, flags.namespace, Date.now());
  if (flags.suggestAllowlist) printSuggestion(report, flags);
  else if (format === 'html') {
    process.stdout.write(htmlReport('audit', report, rowsOf(scan.inventory)));
    printUnchecked(report);
  } else printReport(report, { ...flags, format });
  const status = report.exitStatus(flags.failOn);
  process.exitCode = flags.exitZero && status === 1 ? 0 : status;
}
