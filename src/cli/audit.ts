import { suggestAllowlist } from '../audit/suggest.ts';
import { writeReports } from '../audit/write-reports.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { asidesOf, type ReportOptions } from '../report/formats.ts';
import { htmlReport } from '../report/html/page.ts';
import { renderSuggestion } from '../report/manifests.ts';
import { usingPolicy } from '../report/policy.ts';
import { uncheckedLines } from '../report/wording.ts';
import { print, printAside } from './output.ts';
import { printReport } from './report.ts';
import { type SurveyFlags, surveyWith } from './survey.ts';

export interface AuditFlags extends SurveyFlags, Omit<ReportOptions, 'format'> {
  readonly format: ReportOptions['format'] | 'html';
  readonly suggestAllowlist?: boolean;
  readonly writeReports?: boolean;
  readonly exitZero?: boolean;
  readonly whoCan?: ObjectName;
}

export async function run(flags: AuditFlags): Promise<void> {
  const { survey, cluster } = await surveyWith(flags);
  const { report } = survey;
  const { format, failOn } = flags;
  if (flags.writeReports) await writeReports(cluster, survey, flags.namespace, Date.now());
  if (flags.suggestAllowlist) {
    print(renderSuggestion(suggestAllowlist(report.findings, failOn, Date.now()), format));
    printAside([...uncheckedLines(report), usingPolicy(report.policy)]);
  } else if (format === 'html') {
    process.stdout.write(htmlReport(survey, { command: 'audit', cluster: cluster.title, failOn }));
    printAside(asidesOf(report, format));
  } else printReport(report, { ...flags, format });
  const status = report.exitStatus(failOn);
  process.exitCode = flags.exitZero && status === 1 ? 0 : status;
}
