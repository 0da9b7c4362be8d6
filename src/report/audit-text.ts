import { reaches, type Report, type ReportedFinding, type Threshold } from '../scan/report.ts';
import { groupBy } from '../text/groups.ts';
import { count, printable } from '../text/words.ts';
import { byApp } from './groups.ts';
import { type Paint, type Section, textOf, verdictWordOf } from './text.ts';
import { objectOf } from './wording.ts';

/** What breaks or leaks soonest comes first. Other rules follow. */
const URGENT_FIRST =
  `protected-secret secret-missing sync-failing tls-expiring unresolved-placeholder redacted-value malformed-value
  plaintext-outside-secret stale-consumer leftover-keys external-secret-immutable`.split(/\s+/);

const isRefused = ({ action, wouldDeny }: ReportedFinding): boolean => action === 'deny' || wouldDeny === true;

function urgencyOf({ rule }: ReportedFinding): number {
  return URGENT_FIRST.includes(rule) ? URGENT_FIRST.indexOf(rule) : URGENT_FIRST.length;
}

/** The part of a fix that names keys belongs to its finding. The rest is the same for many. */
function partsOfFix({ fix }: ReportedFinding): [own: string, common: string] {
  const [, own = '', common = ''] = /^(Only .*? like (?:a credential|credentials)\. )?(.*)$/s.exec(fix) ?? [];
  return [
    own.trimEnd(),
    common
      .replace('those values are in Git, rotate them', 'a value is in Git, rotate it')
      .replace('that value is', 'a value is'),
  ];
}

function refusals(refused: readonly ReportedFinding[], paint: Paint): Section {
  const fixes = [...new Set(refused.map((finding) => partsOfFix(finding)[1]))];
  const lines = byApp(refused).flatMap(({ namespace, source, app, refused: objects, findings }) => [
    `  ${printable([namespace ? `namespace ${namespace}` : 'cluster-wide', source && `source ${source}`, app && `app ${app}`].filter(Boolean).join(', '))}: ${count(objects, 'Secret')} would be refused if written again`,
    ...findings.map((finding) => {
      const [own, common] = partsOfFix(finding);
      return `    ${verdictWordOf(finding, paint)} [${finding.rule}] ${objectOf(finding)}: ${[finding.cause, own].join(' ').trim()} (fix ${fixes.indexOf(common) + 1})`;
    }),
  ]);
  const objects = new Set(refused.map(objectOf)).size;
  const offer = refused.some((finding) => finding.offer)
    ? ['  Where the policy delegates, "secretgate exception" prints a SecretException for the team.']
    : [];
  return objects === 0
    ? ['Enforcing would refuse nothing that is stored.', []]
    : [
        `Enforcing would refuse ${count(objects, 'Secret')}`,
        [...lines, ...fixes.map((fix, index) => paint('dim', `  Fix ${index + 1}: ${fix}`)), ...offer],
      ];
}

function byRule(findings: readonly ReportedFinding[], paint: Paint): string[] {
  const urgentFirst = findings.toSorted(
    (one, other) => urgencyOf(one) - urgencyOf(other) || one.rule.localeCompare(other.rule),
  );
  return [...groupBy(urgentFirst, (finding) => `${finding.rule} ${partsOfFix(finding)[1]}`).values()].flatMap(
    (same) => [
      ...same.map(
        (finding) => `  ${verdictWordOf(finding, paint)} [${finding.rule}] ${objectOf(finding)}: ${finding.cause}`,
      ),
      ...same.slice(0, 1).map((finding) => paint('dim', `      Fix: ${partsOfFix(finding)[1]}`)),
    ],
  );
}

/** The answer first, then what needs action. What is expected is only counted, unless it fails the audit. */
export function auditText(report: Report, paint: Paint, { failOn, all }: { failOn: Threshold; all?: boolean }): string {
  const rest = report.findings.filter((finding) => !isRefused(finding));
  const needsAction = (finding: ReportedFinding): boolean =>
    reaches(finding, failOn) || (finding.action !== 'record' && finding.expected === undefined);
  const expected = rest.filter((finding) => !needsAction(finding));
  const counts = [...groupBy(expected, (finding) => finding.expected ?? `recorded by ${finding.rule}`)].map(
    ([why, { length }]) => `${String(length).padStart(6)}  ${why}`,
  );
  const [answer, lines] = refusals(report.findings.filter(isRefused), paint);
  const caveat = report.incomplete ? ['  Not everything could be read: see below.'] : [];
  return textOf(
    [
      [answer, [`  Judged by ${report.basis?.description ?? 'the given policy'}.`, ...caveat, ...lines]],
      ['Needs action, most urgent first', byRule(rest.filter(needsAction), paint)],
      all ? ['Expected', byRule(expected, paint)] : ['Expected, and listed by --all', counts],
    ],
    report,
    paint,
  );
}
