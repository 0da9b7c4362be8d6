import type { LabelEffects } from '../policy/origin.ts';
import { onlyTheseAreCredentials } from '../rules/gitops-writer.ts';
import type { Report, ReportedFinding, Threshold } from '../scan/report.ts';
import { countRefused, triageOf } from '../scan/triage.ts';
import { groupBy } from '../text/groups.ts';
import { count, printable } from '../text/words.ts';
import { showName } from '../values/names.ts';
import { asEntries, type Entry, urgentFirst } from './entries.ts';
import { byApp, type FindingGroup } from './groups.ts';
import { columns, indented } from './layout.ts';
import { describeInvalidLabels, describePolicy, labelEffectsOf, loosenedLabelsOf } from './policy.ts';
import { countedLines, type Paint, type Section, textOf, verdictWordOf } from './text.ts';
import { WHY_EXPECTED } from './wording.ts';

const generalFixOf = ({ generalFix, fix }: ReportedFinding): string => generalFix ?? fix;

function headOf({ first, object, cause }: Entry, paint: Paint): string {
  return `${verdictWordOf(first, paint)} [${first.rule}] ${object}: ${cause}`;
}

function titleOfGroup({ namespace, source, app }: FindingGroup): string {
  const parts = [
    namespace ? `namespace ${namespace}` : 'cluster-wide',
    source && `source ${source}`,
    app && `app ${app}`,
  ];
  return printable(parts.filter(Boolean).join(', '));
}

function refusals(refused: readonly ReportedFinding[], paint: Paint): Section {
  if (refused.length === 0) return ['Enforcing would refuse nothing that is stored.', []];
  const fixes = [...new Set(refused.map(generalFixOf))];
  const lines = byApp(refused).flatMap((group) => [
    `  ${titleOfGroup(group)}: ${count(group.refused, 'Secret')} would be refused if written again`,
    ...asEntries(group.findings).map((entry) => {
      const text = [headOf(entry, paint), ...onlyTheseAreCredentials(entry.first)].join(' ');
      return `    ${text} (fix ${fixes.indexOf(generalFixOf(entry.first)) + 1})`;
    }),
  ]);
  lines.push(...fixes.map((fix, index) => paint('dim', `  Fix ${index + 1}: ${fix}`)));
  if (refused.some((finding) => finding.offer))
    lines.push('  Where the policy delegates, "secretgate exception" prints a SecretException for the team.');
  return [`Enforcing would refuse ${count(countRefused(refused), 'Secret')}`, lines];
}

function byRule(findings: readonly ReportedFinding[], paint: Paint): string[] {
  const groups = groupBy(asEntries(urgentFirst(findings)), ({ first }) => `${first.rule} ${generalFixOf(first)}`);
  return [...groups.values()].flatMap((same) => [
    ...same.map((entry) => `  ${headOf(entry, paint)}`),
    ...same.slice(0, 1).map(({ first }) => paint('dim', `      Fix: ${generalFixOf(first)}`)),
  ]);
}

function counted(expected: readonly ReportedFinding[]): string[] {
  return countedLines(expected.map(({ expected: why, rule }) => (why ? WHY_EXPECTED[why] : `recorded by ${rule}`)));
}

function labelLines(labels: LabelEffects | undefined): string[] {
  if (!labels) return [];
  const invalid = describeInvalidLabels(labels);
  const loosened = labels.loosened.map((one) => [showName(one.namespace), loosenedLabelsOf(one)]);
  return indented([...columns(loosened), ...(invalid ? [`Note: ${invalid}.`] : [])]);
}

/** The answer first, then what needs action. What is expected is only counted, unless `all` asks for it. */
export function auditText(report: Report, paint: Paint, { failOn, all }: { failOn: Threshold; all?: boolean }): string {
  const triaged = groupBy(report.findings, (finding) => triageOf(finding, failOn));
  const expected = triaged.get('expected') ?? [];
  const refused = triaged.get('refused') ?? [];
  const [ifComplete, lines] = refusals(refused, paint);
  const answer = report.incomplete && refused.length === 0 ? 'Cannot tell what enforcing would refuse.' : ifComplete;
  const caveat = report.incomplete ? ['  Not everything could be read: see below.'] : [];
  return textOf(
    [
      [answer, [`  Judged by ${describePolicy(report.policy)}.`, ...caveat, ...lines]],
      ['Needs action, most urgent first', byRule(triaged.get('needs action') ?? [], paint)],
      ['Namespaces that a label has loosened', labelLines(labelEffectsOf(report.policy))],
      all ? ['Expected', byRule(expected, paint)] : ['Expected, and listed by --all', counted(expected)],
    ],
    report,
    paint,
  );
}
