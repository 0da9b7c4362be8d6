import { messageOf } from '../policy/finding.ts';
import type { Report, ReportedFinding } from '../scan/report.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { count, printable, qualifiedName, showPath } from '../text/words.ts';

export function objectOf(finding: ReportedFinding): string {
  return `${finding.kind} ${qualifiedName(finding)}`.trimEnd();
}

export function sentenceOf(finding: ReportedFinding): string {
  return `${finding.wouldDeny ? 'Would be denied: ' : ''}${objectOf(finding)}: ${messageOf(finding)}`;
}

export function whereOf({ file, line, resource = '' }: Unchecked): string {
  return file === undefined ? printable(resource) : `${showPath(file)}${line === undefined ? '' : `:${line}`}`;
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
