import { styleText } from 'node:util';
import { auditText } from '../report/audit-text.ts';
import { github } from '../report/github.ts';
import { json } from '../report/json.ts';
import { junit } from '../report/junit.ts';
import { sarif } from '../report/sarif.ts';
import { type Paint, textReport } from '../report/text.ts';
import { whereOf } from '../report/wording.ts';
import type { Report, Threshold } from '../scan/report.ts';

export interface ReportFlags {
  readonly policy?: string;
  readonly format: 'text' | 'json' | 'sarif' | 'junit' | 'github';
  readonly failOn: Threshold;
  readonly all?: boolean;
}

const paint: Paint = (style, words) =>
  process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, words) : words;

/** For when standard output goes to a file, and the job's log would otherwise not say why it failed. */
export function printUnchecked({ errors, notChecked }: Report): void {
  for (const unchecked of errors) process.stderr.write(`secretgate: ${whereOf(unchecked)}: ${unchecked.message}\n`);
  for (const unchecked of notChecked)
    process.stderr.write(`secretgate: not checked: ${whereOf(unchecked)}: ${unchecked.message}\n`);
}

export function printReport(report: Report, { format, failOn, all }: ReportFlags): void {
  const formats = {
    json,
    sarif,
    github,
    text: () => (report.command === 'audit' ? auditText(report, paint, { failOn, all }) : textReport(report, paint)),
    junit: () => junit(report, failOn),
  };
  process.exitCode = report.exitStatus(failOn);
  process.stdout.write(`${formats[format](report)}\n`);
  if (format !== 'text' && format !== 'github') printUnchecked(report);
  if (format !== 'text' && format !== 'json')
    for (const note of report.notes) process.stderr.write(`secretgate: ${note}\n`);
}
