import { type Grant, type Readers, titleOfRbac } from '../access/readers.ts';
import { shortTitleOfOrigin, titleOfObject, titleOfOrigin } from '../inventory/origin-title.ts';
import type { Origin } from '../inventory/origin.ts';
import type { SecretRow } from '../inventory/rows.ts';
import type { User } from '../inventory/users.ts';
import type { KindAndName, ObjectName } from '../kinds/metadata.ts';
import type { Protection } from '../kinds/protection.ts';
import type { PolicyOrigin } from '../policy/origin.ts';
import { fullCauseOf } from '../policy/wording.ts';
import type { ReportedFinding } from '../scan/report.ts';
import { ageOf } from '../text/time.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { count, qualifiedName } from '../text/words.ts';
import type { Remaking } from '../tools/tool.ts';
import { credentialsFirst } from '../values/naming.ts';
import { type DeletionVerdict, describeDeletionVerdict } from './deletion-verdict.ts';
import { jsonOfRow } from './inventory.ts';
import { jsonOfFinding } from './json.ts';
import { columns, indented, type Rendered, titled } from './layout.ts';
import { describePolicy, jsonOfPolicy, labelEffectsOf, loosenedLabelsOf } from './policy.ts';
import { verdictWordOf } from './text.ts';
import { titleOfUser, wordingOfUses } from './users.ts';
import { jsonOfGrant, notesOnReaders } from './who-can.ts';
import { describeUnchecked, objectOf } from './wording.ts';

/** A Secret that shares values with the one in question, by marks or through a store. */
export interface LinkedSecret extends ObjectName {
  readonly role: 'source' | 'copy';
}

type Remade = Remaking | 'as a copy' | 'at next sync' | 'not while failing';

export interface Explanation {
  readonly secret: SecretRow;
  readonly policy: PolicyOrigin;
  /** What is wrong with each sync that feeds it. */
  readonly failing: readonly { readonly producer: Origin; readonly trouble: string }[];
  readonly linked: readonly LinkedSecret[];
  readonly readers: Readers;
  readonly findings: readonly ReportedFinding[];
  readonly deletion: {
    readonly verdict: DeletionVerdict;
    /** What could not start again. */
    readonly breaks: readonly User[];
    /** What the garbage collector would delete after it. */
    readonly takes: readonly KindAndName[];
    /** What makes it, and whether that would make it again. */
    readonly remaking?: { readonly by: Origin; readonly how: Remade };
  };
  readonly notChecked: readonly Unchecked[];
  readonly notes: readonly string[];
}

const MAX_LINES = 8;

function capped(lines: readonly string[]): string[] {
  return lines.length <= MAX_LINES
    ? [...lines]
    : [...lines.slice(0, MAX_LINES - 1), `and ${lines.length - MAX_LINES + 1} more, which --format json lists`];
}

const REMAKINGS: Record<Remade, (maker: string) => string> = {
  'at once': (maker) => `It would be made again by ${maker}.`,
  'at next sync': (maker) => `It would be made again by ${maker} at its next sync, if it is still in Git.`,
  'at next refresh': (maker) => `It would be made again by ${maker}, but only at its next refresh.`,
  'at next mount': (maker) => `It would be made again by ${maker}, but only while a Pod mounts that.`,
  'as a copy': (source) => `It would be made again, as a ${source}.`,
  'in part': (maker) => `It would be made again by ${maker}, without any keys that others wrote.`,
  'issued anew': (maker) => `It would be made again by ${maker}, with newly issued values.`,
  different: (maker) => `Its values would be lost: ${maker} would generate different ones.`,
  never: (maker) => `It would not be made again: ${maker} only writes into it.`,
  'not while failing': (maker) => `It would not be made again while the sync of ${maker} is failing.`,
};

const NOT_RESTORING: readonly Remade[] = ['different', 'never', 'not while failing'];

function describeRemaking({ remaking }: Explanation['deletion']): string {
  return remaking ? REMAKINGS[remaking.how](titleOfOrigin(remaking.by)) : 'Nothing is known that would make it again.';
}

/** It names a failing producer unless that is the Secret's origin. */
function syncTroubleOf({ secret, failing }: Explanation): string | undefined {
  const sentences = failing.map(({ producer, trouble }) => {
    const title = shortTitleOfOrigin(producer);
    return title === shortTitleOfOrigin(secret.origin) ? trouble : `${title} writes it too, and ${trouble}`;
  });
  return sentences.join(' ') || undefined;
}

/** What follows "there is no Secret NAME". */
export function describeAbsence(
  { namespace }: ObjectName,
  users: readonly User[],
  producers: readonly Origin[],
  notes: readonly string[],
): string {
  const lines = (chosen: readonly User[]): string[] =>
    capped(columns(chosen.map((user) => [titleOfUser(user, namespace), wordingOfUses(user)])));
  const sections = [
    ...titled('Cannot start without it', lines(users.filter(({ required }) => required))),
    ...titled('Also named by', lines(users.filter(({ required }) => !required))),
    ...titled('Should be made by', producers.map(titleOfOrigin)),
  ];
  return sections.length === 0 && notes.length === 0
    ? ', and nothing was found that refers to it'
    : ['', ...sections, ...titled('Not read', notes)].join('\n');
}

function deletionLines({ secret, policy, deletion }: Explanation): string[] {
  const { verdict, breaks, takes } = deletion;
  const others = secret.users.length - breaks.length;
  const broken = breaks.map((user) => titleOfUser(user, secret.namespace));
  return [
    describeDeletionVerdict(verdict, policy),
    ...(breaks.length > 0 ? [`Could not start again: ${capped(broken).join(', ')}.`] : []),
    ...(others > 0 ? [`${count(others, breaks.length > 0 ? 'other user' : 'user')} would go without it.`] : []),
    ...(takes.length > 0 ? [`Deleted with it: ${capped(takes.map(titleOfObject)).join(', ')}.`] : []),
    describeRemaking(deletion),
  ];
}

function readerLines({ grants }: Readers): string[] {
  const subjects = (chosen: readonly Grant[]): Set<string> =>
    new Set(chosen.map(({ subject }) => titleOfRbac(subject)));
  const others = grants.filter(({ builtIn }) => !builtIn);
  const direct = subjects(others.filter((grant) => grant.direct));
  const indirect = subjects(others).size - direct.size;
  const operators = subjects(others.filter((grant) => grant.direct && grant.isOperator));
  const folded = [
    ...(operators.size > 0 ? [`${count(operators.size, 'operator')} that can read every Secret`] : []),
    ...(indirect > 0 ? [`${indirect} more by way of a Pod or another identity`] : []),
  ];
  const rest = `${folded.map((part) => `${part}, `).join('')}${folded.length > 0 ? 'and ' : ''}Kubernetes' own accounts`;
  const named = [...direct].filter((subject) => !operators.has(subject));
  return grants.length === 0 ? [] : [...capped(named), `${rest}: see "secretgate audit --who-can"`];
}

const PROTECTED_BY: Record<Protection, string> = {
  policy: 'the policy',
  label: 'the label',
  'sealing key': 'being a sealing key',
};

function describeProtection({ secret: { protection }, deletion: { verdict } }: Explanation): string {
  if (protection === null) return 'no';
  if (protection === 'unknown') return 'cannot tell: the installed policy, which may list it, was not read';
  const by = PROTECTED_BY[protection];
  if (verdict.verdict === 'refused') return `yes, by ${by}`;
  return `meant to be, by ${by}, but ${verdict.verdict === 'allowed' ? 'that is not enforced' : 'that may not be enforced'}`;
}

function factsOf(explanation: Explanation, now: number): string[][] {
  const { secret, policy } = explanation;
  const syncTrouble = syncTroubleOf(explanation);
  const { changedAt, expiresAt, requirements } = secret;
  return [
    ['From', titleOfOrigin(secret.origin) + (syncTrouble === undefined ? '' : `; ${syncTrouble}`)],
    [
      'Changed',
      changedAt === null ? 'not recorded' : `no later than ${changedAt} (${ageOf(Date.parse(changedAt), now)} ago)`,
    ],
    ['Keys', capped(secret.keys.length > MAX_LINES ? credentialsFirst(secret.keys) : secret.keys).join(', ') || 'none'],
    ...(expiresAt === null ? [] : [['Expires', expiresAt]]),
    ['Protected', describeProtection(explanation)],
    ...(requirements ? [['Requirements', `${requirements.standing}: ${requirements.reason}`]] : []),
    ['Judged by', describePolicy(policy)],
    ...(labelEffectsOf(policy)?.loosened ?? []).map((one) => ['Loosened by', loosenedLabelsOf(one)]),
  ];
}

function notesOf({ notes, notChecked, readers }: Explanation): string[] {
  const unread = [...notChecked, ...readers.notChecked].map(
    (unchecked) => `Could not read ${describeUnchecked(unchecked)}.`,
  );
  return [...notes, ...unread, ...notesOnReaders(readers)];
}

function linesOf(explanation: Explanation, now: number): string[] {
  const { secret, findings } = explanation;
  const userLines = (users: readonly User[]): string[] =>
    capped(columns(users.map((user) => [titleOfUser(user, secret.namespace), wordingOfUses(user)])));
  const findingLine = (finding: ReportedFinding): string =>
    `${verdictWordOf(finding)} [${finding.rule}] ${objectOf(finding)}: ${fullCauseOf(finding)}`;
  return [
    `Secret ${qualifiedName(secret)} (${secret.type})`,
    ...indented(columns(factsOf(explanation, now))),
    ...titled('Used by', secret.users.length > 0 ? userLines(secret.users) : ['nothing that was found']),
    ...titled('Possibly used by', [
      ...userLines(secret.possibleUsers),
      ...(secret.foundBy === null ? [] : [`a program that finds it by ${secret.foundBy}`]),
    ]),
    ...titled(
      'Shares values with',
      capped(columns(explanation.linked.map((one) => [`Secret ${qualifiedName(one)}`, one.role]))),
    ),
    ...titled('Readable by', readerLines(explanation.readers)),
    ...titled('Findings', capped(findings.map(findingLine))),
    ...titled('If it were deleted', deletionLines(explanation)),
    ...titled('Not read', notesOf(explanation)),
  ];
}

function jsonOf(explanation: Explanation): object {
  const { secret, policy, linked, readers, findings, deletion } = explanation;
  const { remaking } = deletion;
  return {
    ...jsonOfRow(secret),
    syncTrouble: syncTroubleOf(explanation) ?? null,
    linked,
    readers: readers.grants.map(jsonOfGrant),
    findings: findings.map((finding) => jsonOfFinding(finding, 'deny')),
    deletion: {
      verdict: deletion.verdict.verdict,
      message: describeDeletionVerdict(deletion.verdict, policy),
      breaks: deletion.breaks.map((user) => titleOfUser(user, secret.namespace)),
      takes: deletion.takes.map(titleOfObject),
      restoredBy: remaking && !NOT_RESTORING.includes(remaking.how) ? titleOfOrigin(remaking.by) : null,
      restoring: describeRemaking(deletion),
    },
    notes: notesOf(explanation),
    policy: jsonOfPolicy(policy),
  };
}

export function renderExplanation(explanation: Explanation, now: number): Rendered {
  return { json: jsonOf(explanation), lines: linesOf(explanation, now) };
}
