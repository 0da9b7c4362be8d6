import { isLive } from '../inventory/value-place.ts';
import { remarkOf } from '../policy/finding.ts';
import { adviceOf, fullCauseOf } from '../policy/wording.ts';
import { reaches, type Report, type ReportedFinding, type Threshold } from '../scan/report.ts';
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

const isLiveFinding = (finding: ReportedFinding): boolean => remarkOf(finding, 'live')?.clusters.some(isLive) ?? false;

const byLine = (one: ReportedFinding, other: ReportedFinding): number => (one.line ?? 0) - (other.line ?? 0);

/** A title and its lines. */
export type Section = readonly [string, readonly string[]];

/** The sections that have lines, what could not be read, and the summary. */
export function textOf(
  sections: readonly Section[],
  report: Report,
  paint: Paint,
  { notes = report.notes, notChecked = report.notChecked }: Partial<Pick<Report, 'notes' | 'notChecked'>> = {},
): string {
  const unchecked = (item: Unchecked): string => `  ${describeUnchecked(item)}`;
  const all: Section[] = [
    ...sections,
    ['Not checked', notChecked.map(unchecked)],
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

const PARTLY_READ: Record<NonNullable<Unchecked['reason']>, string> = {
  chart: 'charts, of which only the literal parts were read; pass --render to check their output',
  package: 'packaged charts, of whose templates only the literal parts were read',
  template: 'unrendered templates, of which only the literal parts were read',
  jsonnet: 'Jsonnet files, of which only the literals were read',
  'other source': 'sources that are not read, such as CUE',
  'other tool': "files that seem to be other tools', with a line that looks like a credential",
  keystore: 'keystores, which were not opened and may hold private keys',
  'git-crypt': 'files that git-crypt has encrypted',
  outside: 'files that take in others outside the paths; name those too',
  ignored: 'files and folders that a .gitignore covers, in a copy without .git; Git may track them',
  dependencies: 'charts whose dependencies are not downloaded; run "helm dependency build"',
  patched: 'cases in which a patch may give an ExternalSecret another store than its requirement names',
  'not followed': 'files that may lead to a namespace or a store in a way that is not followed',
  'no namespace': 'files with an object whose namespace is not known, and which would break a requirement in some',
};

/** A line for each kind, with its number. */
export function countedLines(kinds: readonly string[]): string[] {
  return [...groupBy(kinds, String)].map(([kind, { length }]) => `${String(length).padStart(6)}  ${kind}`);
}

/** The findings of `check`, by file. What fails nothing and calls for no action is only counted, unless `all` asks for it. */
export function textReport(
  report: Report,
  paint: Paint,
  { failOn, all }: { failOn: Threshold; all?: boolean },
): string {
  const isListed = (finding: ReportedFinding): boolean =>
    all === true || finding.action !== 'record' || isLiveFinding(finding) || reaches(finding, failOn);
  const byReason = groupBy(report.notChecked, ({ reason }) => reason);
  // One alone is as short to name as to count.
  const isNamed = ({ reason }: Unchecked): boolean =>
    all === true || report.failsOnNotChecked || reason === undefined || byReason.get(reason)?.length === 1;
  const counted = [
    ...report.findings.flatMap((finding) => (isListed(finding) ? [] : `recorded by ${finding.rule}`)),
    ...report.notChecked.flatMap((one) =>
      isNamed(one) || !one.reason ? [] : `not checked: ${PARTLY_READ[one.reason]}`,
    ),
  ];
  const files = groupBy(
    report.findings.filter(isListed),
    (finding) => `${isLiveFinding(finding) ? 'Live: ' : ''}${showPath(finding.file ?? '')}`,
  );
  return textOf(
    [
      ...[...files].map(([file, findings]): Section => [
        file,
        findings.toSorted(byLine).map((finding) => entry(finding, paint)),
      ]),
      ['Counted, and listed by --all', countedLines(counted)],
    ],
    report,
    paint,
    { notes: [...report.notes, usingPolicy(report.policy)], notChecked: report.notChecked.filter(isNamed) },
  );
}
