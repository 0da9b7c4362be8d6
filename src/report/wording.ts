import { messageOf } from '../policy/wording.ts';
import type { Expected, Report, ReportedFinding } from '../scan/report.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { count, printable, qualifiedName, shortCommit, showPath } from '../text/words.ts';

export function objectOf(finding: ReportedFinding): string {
  return `${finding.kind} ${qualifiedName(finding)}`.trimEnd();
}

export function sentenceOf(finding: ReportedFinding): string {
  return `${finding.wouldDeny ? 'Would be denied: ' : ''}${objectOf(finding)}: ${messageOf(finding)}`;
}

export const WHY_EXPECTED: Record<Expected, string> = {
  'unbound role': 'roles that nobody is bound to',
  "controller's role": 'roles of controllers whose job is to read Secrets',
  'plain configuration': 'Secrets from Git in which nothing looks like a credential',
  'restarted by checksum': "subPath mounts of a chart's own Secret, in a workload that has a checksum to restart it",
  'left empty by a chart': 'empty passwords in a Secret that a chart has given its other credentials',
  'empty and unused': 'empty passwords to which no reference was found',
  'copy of a reported value': 'last-applied copies of values that are reported as coming from Git',
};

export function whyUnchecked({ commit, message }: Unchecked): string {
  return commit === undefined ? message : `in commit ${shortCommit(commit)}: ${message}`;
}

export const describeUnchecked = (unchecked: Unchecked): string => `${whereOf(unchecked)}: ${whyUnchecked(unchecked)}`;

/** What could not be read, one line for each. */
export function uncheckedLines({ errors, notChecked }: Report): string[] {
  return [
    ...errors.map(describeUnchecked),
    ...notChecked.map((unchecked) => `not checked: ${describeUnchecked(unchecked)}`),
  ];
}

export function whereOf({ file, line, resource = '' }: Omit<Unchecked, 'message'>): string {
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

/** The day of a time such as `2027-01-15T09:30:00Z`. */
export const dayIn = (time: string | null): string | undefined => time?.split('T')[0];
