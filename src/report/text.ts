import { adviceOf, fullCauseOf } from '../policy/wording.ts';
import type { Report, ReportedFinding } from '../scan/report.ts';
import { groupBy } from '../text/groups.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { showPath } from '../text/words.ts';
import { usingPolicy } from './policy.ts';
import { describeUnchecked, objectOf, summaryOf } from './wording.ts';

export type Paint = (style: 'red' | 'yellow' | 'dim' | 'bold', text: string) => string;

const STYLES = { deny: 'red', warn: 'yellow', record: 'dim' } as const;

export function verdictWordOf({ action, wouldDeny }: ReportedFinding, paint: Paint = (_, text) => text): string {
  return paint(STYLES[action], wouldDeny ? 'warn (would be denied)' : action);
}

function entry(finding: ReportedFinding, paint: Paint): string {
  const { line, rule } = finding;
  const head = `${line === undefined ? '' : `${line}: `}${verdictWordOf(finding, paint)} [${rule}] ${objectOf(finding)}`;
  return `  ${head}: ${fullCauseOf(finding)}\n      ${paint('dim', adviceOf(finding))}`;
}

/** A title and its lines. */
export type Section = readonly [string, readonly string[]];

/** The sections that have lines, what could not be read, and the summary. */
export function textOf(
  sections: readonly Section[],
  report: Report,
  paint: Paint,
  notes: readonly string[] = report.notes,
): string {
  const unchecked = (item: Unchecked): string => `  ${describeUnchecked(item)}`;
  const all: Section[] = [
    ...sections,
    ['Not checked', report.notChecked.map(unchecked)],
    ['Errors', report.errors.map(unchecked)],
  ];
  const text = [
    ...all.filter(([, lines]) => lines.length > 0).map(([title, lines]) => [paint('bold', title), ...lines].join('\n')),
    notes.map((note) => `${note}\n`).join('') +
      summaryOf(report) +
      (report.findings.length > 0 ? '\nTo have a rule explained: secretgate rules RULE' : ''),
  ].join('\n\n');
  // The older spelling of a workflow command, which a runner looks for anywhere in a line.
  return text.replaceAll('##[', '##?');
}

/** The findings of `check`, by file. */
export function textReport(report: Report, paint: Paint): string {
  const files = groupBy(report.findings, ({ file = '' }) => showPath(file));
  return textOf(
    [...files].map(([file, findings]) => [file, findings.map((finding) => entry(finding, paint))]),
    report,
    paint,
    [...report.notes, usingPolicy(report.policy)],
  );
}
