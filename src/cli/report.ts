import { styleText } from 'node:util';
import { asidesOf, renderReport, type ReportOptions } from '../report/formats.ts';
import type { Paint } from '../report/text.ts';
import { Report } from '../scan/report.ts';
import { print, printAside } from './output.ts';

const paint: Paint = (style, words) =>
  process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, words) : words;

export function printReport(report: Report, options: ReportOptions): void {
  process.exitCode = report.exitStatus(options.failOn);
  print(renderReport(report, options, paint));
  printAside(asidesOf(report, options.format));
}
