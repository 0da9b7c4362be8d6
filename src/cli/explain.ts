import { titleOfRbac } from '../access/readers.ts';
import { explain, type Explanation } from '../follow/explain.ts';
import { titleOfOrigin } from '../inventory/origin.ts';
import type { User } from '../inventory/users.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { jsonOfFinding } from '../report/json.ts';
import { titleOfUser, wordingOfUses } from '../report/users.ts';
import { objectOf } from '../report/wording.ts';
import { choosePolicy } from '../survey/installed.ts';
import { ageOf } from '../text/time.ts';
import { count, qualifiedName } from '../text/words.ts';
import { connect } from './connect.ts';
import type { ClusterFlags } from './options.ts';
import { columns, indented, printResult, type ResultFlags, titled } from './output.ts';

export interface ExplainFlags extends ClusterFlags, ResultFlags {
  readonly policy?: string;
}

const MAX_LINES = 8;

function capped(lines: readonly string[]): string[] {
  return lines.length <= MAX_LINES
    ? [...lines]
    : [...lines.slice(0, MAX_LINES - 1), `and ${lines.length - MAX_LINES + 1} more, which --format json lists`];
}

function deletionLines({ deletion: { breaks, takes, restoredBy }, users, protection }: Explanation): string[] {
  const others = users.length - breaks.length;
  return [
    ...(protection ? ['The webhook would refuse it.'] : []),
    ...(breaks.length > 0 ? [`Could not start again: ${capped(breaks).join(', ')}.`] : []),
    ...(others > 0 ? [`${count(others, breaks.length > 0 ? 'other user' : 'user')} would go without it.`] : []),
    ...(takes.length > 0 ? [`Deleted with it: ${capped(takes).join(', ')}.`] : []),
    restoredBy === null ? 'Nothing is known that would make it again.' : `It would be made again by ${restoredBy}.`,
  ];
}

function readerLines({ readers }: Explanation): string[] {
  const subjects = (direct: boolean): string[] => [
    ...new Set(
      readers.filter((grant) => !grant.builtIn && grant.direct === direct).map(({ subject }) => titleOfRbac(subject)),
    ),
  ];
  const direct = subjects(true);
  const indirect = subjects(false).filter((one) => !direct.includes(one));
  const rest = `${indirect.length > 0 ? `${indirect.length} more by way of a Pod or another identity, and ` : ''}Kubernetes' own accounts`;
  return readers.length === 0 ? [] : [...capped(direct), `${rest}: see "secretgate audit --who-can"`];
}

function linesOf(secret: Explanation, now: number): string[] {
  const { changedAt: changed, expiresAt, foundBy, syncTrouble, protection } = secret;
  const userLines = (users: readonly User[]): string[] =>
    capped(columns(users.map((user) => [titleOfUser(user, secret.namespace), wordingOfUses(user)])));
  const facts = [
    ['From', titleOfOrigin(secret.origin) + (syncTrouble === null ? '' : `; ${syncTrouble}`)],
    [
      'Changed',
      changed === null ? 'not recorded' : `no later than ${changed} (${ageOf(Date.parse(changed), now)} ago)`,
    ],
    ['Keys', capped(secret.keys).join(', ') || 'none'],
    ...(expiresAt === null ? [] : [['Expires', expiresAt]]),
    [
      'Protected',
      protection === null ? 'no' : `yes, by ${protection === 'sealing key' ? 'being a' : 'the'} ${protection}`,
    ],
  ];
  return [
    `Secret ${qualifiedName(secret)} (${secret.type})`,
    ...indented(columns(facts)),
    ...titled('Used by', secret.users.length > 0 ? userLines(secret.users) : ['nothing that was found']),
    ...titled('Possibly used by', [
      ...userLines(secret.possibleUsers),
      ...(foundBy === null ? [] : [`a program that finds it by ${foundBy}`]),
    ]),
    ...titled('Readable by', readerLines(secret)),
    ...titled(
      'Findings',
      capped(
        secret.findings.map((finding) => `${finding.action} [${finding.rule}] ${objectOf(finding)}: ${finding.cause}`),
      ),
    ),
    ...titled('If it were deleted', deletionLines(secret)),
    ...titled('Not read', secret.notes),
  ];
}

export async function run(name: ObjectName, flags: ExplainFlags): Promise<void> {
  const cluster = await connect(flags);
  const now = Date.now();
  const { policy } = await choosePolicy(cluster, { ...flags, namespace: name.namespace });
  const explanation = await explain({ cluster, policy, now }, name);
  printResult(flags, { ...explanation, findings: explanation.findings.map(jsonOfFinding) }, linesOf(explanation, now));
}
