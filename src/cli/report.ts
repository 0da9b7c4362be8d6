import { styleText } from 'node:util';
import { github } from '../report/github.ts';
import { json } from '../report/json.ts';
import { junit } from '../report/junit.ts';
import type { Report, Threshold } from '../report/report.ts';
import { sarif } from '../report/sarif.ts';
import { type Paint, text } from '../report/text.ts';
import { whereOf } from '../report/wording.ts';

export interface ReportFlags {
  readonly policy?: string;
  readonly format: 'text' | 'json' | 'sarif' | 'junit' | 'github';
  readonly failOn: Threshold;
}

const paint: Paint = (style, words) =>
  process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, words) : words;

/** For when standard output goes to a file, and the job's log would otherwise not say why it failed. */
export function printGaps({ errors, notChecked }: Report): void {
  for (const gap of errors) process.stderr.write(`secretgate: ${whereOf(gap)}: ${gap.message}\n`);
  for (const gap of notChecked) process.stderr.write(`secretgate: not checked: ${whereOf(gap)}: ${gap.message}\n`);
}

export function printReport(report: Report, { format, failOn }: ReportFlags): void {
  const formats = { json, sarif, github, text: () => text(report, paint), junit: () => junit(report, failOn) };
  process.exitCode = report.exitStatus(failOn);
  process.stdout.write(`${formats[format](report)}\n`);
  if (format !== 'text' && format !== 'github') printGaps(report);
}
