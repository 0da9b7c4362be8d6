import { nameOfOrigin, titleOfOrigin } from '../../inventory/origin-title.ts';
import type { SecretRow } from '../../inventory/rows.ts';
import type { User } from '../../inventory/users.ts';
import { enforcedActionOf } from '../../policy/finding.ts';
import { messageOf } from '../../policy/wording.ts';
import type { Report, ReportedFinding, Threshold } from '../../scan/report.ts';
import { type Triage, triageOf } from '../../scan/triage.ts';
import { addTo } from '../../text/groups.ts';
import { printable, qualifiedName } from '../../text/words.ts';
import { showName } from '../../values/names.ts';
import { titleOfUser, wordingOfUses } from '../users.ts';
import { dayIn } from '../wording.ts';

/** What the page is given. Every string in it is shown as text. */
export interface PageData {
  readonly command: 'audit' | 'inventory';
  readonly findings: readonly PageFinding[];
  readonly secrets: readonly PageSecret[];
}

export interface PageFinding {
  readonly triage: Triage;
  readonly action: string;
  readonly rule: string;
  readonly namespace: string;
  readonly object: string;
  readonly app: string;
  readonly message: string;
}

export interface PageSecret {
  readonly namespace: string;
  readonly name: string;
  readonly origin: string;
  readonly source: string;
  readonly app: string;
  readonly keys: string;
  readonly changed: string;
  readonly expires: string;
  readonly protection: string;
  readonly rules: readonly string[];
  readonly users: readonly string[];
  readonly possibleUsers: readonly string[];
}

const MOST_URGENT_FIRST: readonly Triage[] = ['refused', 'needs action', 'expected'];

export function pageDataOf(
  command: PageData['command'],
  report: Report,
  rows: readonly SecretRow[],
  failOn: Threshold,
): PageData {
  const rulesBySecret = new Map<string, string[]>();
  for (const { rule, namespace, secrets } of report.findings)
    for (const name of secrets) addTo(rulesBySecret, qualifiedName({ namespace, name: showName(name) }), rule);
  const rankOf = (finding: ReportedFinding): number => MOST_URGENT_FIRST.indexOf(triageOf(finding, failOn));
  const findings = report.findings
    .toSorted((one, other) => rankOf(one) - rankOf(other))
    .map((finding) => ({
      triage: triageOf(finding, failOn),
      action: triageOf(finding, failOn) === 'expected' ? 'expected' : enforcedActionOf(finding),
      rule: finding.rule,
      namespace: finding.namespace,
      object: `${finding.kind} ${printable(finding.name)}`,
      app: finding.app ?? '',
      message: messageOf(finding),
    }));
  const secrets = rows.map((row) => {
    const { namespace, name, origin } = row;
    const titles = (users: readonly User[]): string[] =>
      users.map((user) => `${titleOfUser(user, namespace)}: ${wordingOfUses(user)}`);
    return {
      namespace,
      name,
      origin: origin.type,
      source: titleOfOrigin(origin),
      app: origin.type === 'gitops' || origin.type === 'helm' ? (nameOfOrigin(origin) ?? '') : '',
      keys: row.keys.join(', '),
      changed: dayIn(row.changedAt) ?? '',
      expires: dayIn(row.expiresAt) ?? '',
      protection: row.protection ?? '',
      rules: rulesBySecret.get(qualifiedName(row)) ?? [],
      users: titles(row.users),
      possibleUsers: [
        ...titles(row.possibleUsers),
        ...(row.foundBy === null ? [] : [`a program that finds it by ${row.foundBy}`]),
      ],
    };
  });
  return { command, findings, secrets };
}
