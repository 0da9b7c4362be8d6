import { titleOfOrigin } from '../../inventory/origin.ts';
import type { SecretRow } from '../../inventory/rows.ts';
import type { User } from '../../inventory/users.ts';
import { messageOf, SEVERITY } from '../../policy/finding.ts';
import type { Report, ReportedFinding } from '../../scan/report.ts';
import { groupBy } from '../../text/groups.ts';
import { printable, qualifiedName } from '../../text/words.ts';
import { titleOfUser, wordingOfUses } from '../users.ts';
import { objectOf } from '../wording.ts';

/** What the page is given. Every string in it is shown as text. */
export interface PageData {
  readonly command: 'audit' | 'inventory';
  readonly findings: readonly PageFinding[];
  readonly secrets: readonly PageSecret[];
}

export interface PageFinding {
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

export function pageDataOf(command: PageData['command'], report: Report, rows: readonly SecretRow[]): PageData {
  const ofSecret = groupBy(report.findings, objectOf);
  const weight = (finding: ReportedFinding): number =>
    finding.wouldDeny ? SEVERITY.deny : finding.expected ? 0 : SEVERITY[finding.action];
  const findings = report.findings
    .toSorted((one, other) => weight(other) - weight(one))
    .map((finding) => ({
      action: ['expected', 'warn', 'deny'][weight(finding)] ?? '',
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
      app: origin.type === 'gitops' || origin.type === 'helm' ? (origin.name ?? '') : '',
      keys: row.keys.join(', '),
      changed: row.changedAt?.slice(0, 10) ?? '',
      expires: row.expiresAt?.slice(0, 10) ?? '',
      protection: row.protection ?? '',
      rules: (ofSecret.get(`Secret ${qualifiedName(row)}`) ?? []).map(({ rule }) => rule),
      users: titles(row.users),
      possibleUsers: [
        ...titles(row.possibleUsers),
        ...(row.foundBy === null ? [] : [`a program that finds it by ${row.foundBy}`]),
      ],
    };
  });
  return { command, findings, secrets };
}
