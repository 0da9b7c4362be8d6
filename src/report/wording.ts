import type { Unchecked } from '../inventory/unchecked.ts';
import { messageOf } from '../policy/finding.ts';
import { count, printable, qualifiedName } from '../text/words.ts';
import type { Report, ReportedFinding } from './report.ts';

export function objectOf(finding: ReportedFinding): string {
  return `${finding.kind} ${qualifiedName(finding)}`.trimEnd();
}

export function sentenceOf(finding: ReportedFinding): string {
  return `${finding.wouldDeny ? 'Would be denied: ' : ''}${objectOf(finding)}: ${messageOf(finding)}`;
}

/** GitHub Actions would run a line that starts with `::` as a command. */
export function pathOf(file: string): string {
  return printable(file)
    .replace(/^(?=\s*::)/, './')
    .replaceAll('##[', '##?');
}

export function whereOf({ file, line, resource = '' }: Unchecked): string {
  return file === undefined ? printable(resource) : `${pathOf(file)}${line === undefined ? '' : `:${line}`}`;
}

export function summaryOf(report: Report): string {
  const { findings, allowlisted, notChecked, errors, objects } = report;
  const actions = (['deny', 'warn', 'record'] as const).map((action) => `${report.tally(action)} ${action}`).join(', ');
  return [
    `${count(findings.length, 'finding')}${findings.length > 0 ? ` (${actions})` : ''} in ${count(objects, 'object')}`,
    ...(allowlisted.length > 0 ? [`${allowlisted.length} allowlisted`] : []),
    ...(notChecked.length > 0 ? [`${notChecked.length} not checked`] : []),
    ...(errors.length > 0 ? [count(errors.length, 'error')] : []),
  ].join('; ');
}
