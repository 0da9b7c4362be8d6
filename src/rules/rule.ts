import type { Cel } from '../cel/expression.ts';
import type { Requirement } from '../inventory/requirements.ts';
import type { KindName } from '../kinds/kind.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import type { Path } from '../text/words.ts';
import type { Place, Subject, SubjectOf } from './subject.ts';

export const ACTIONS = ['deny', 'warn', 'record', 'ignore'] as const;
export type Action = (typeof ACTIONS)[number];

/** Allowlist selectors that mean something for some rules only. `namespaces` and `names` suit every rule. */
export const RULE_SELECTORS = ['users', 'groups', 'sources', 'apps', 'serviceAccounts', 'keys'] as const;
export type RuleSelector = (typeof RULE_SELECTORS)[number];

/** What a rule found. Its text may name objects and keys, and never holds a value. */
export interface Violation {
  /** A Secret that the object makes. An audit reports that one, so an allowlist entry may name either. */
  readonly madeSecret?: string;
  readonly cause: string;
  readonly fix: string;
  /** The way out with nothing in it about this object, so that a report can give it once for many. Without it, `fix` is that. */
  readonly generalFix?: string;
  /** The Secrets that it concerns, in the object's namespace. Without them, the object itself if that is a Secret. */
  readonly secrets?: readonly string[];
  readonly keys?: readonly string[];
  /** The Secret that the object needs, and that does not exist. */
  readonly absent?: ObjectName;
  /** Which case it is, if the rule can say different things about the same object, Secrets and keys. It is never shown. */
  readonly variant?: string;
  /** The webhook would not flag this, although it runs the rule. */
  readonly offlineOnly?: boolean;
  /** Where it is in the manifest. Without a path, it is at the first of `keys`. */
  readonly path?: Path;
  /** If there is text at `path`: the line in it, from 1. */
  readonly lineInText?: number;
  /** Which of the credentials in that text it is, from 0. */
  readonly nthInText?: number;
  /** The names that credentials have inside a key's text, fit to show. */
  readonly settings?: readonly string[];
  /** For a rule about values that are readable: those of `keys` that hold a credential. */
  readonly credentialKeys?: readonly string[];
  /** Those that are named like a credential and hold a stand-in, such as `setme`. */
  readonly standInKeys?: readonly string[];
  /** The writer is known to have decrypted or substituted the values, so they need not stand in Git. */
  readonly wasDecrypted?: boolean;
  /** It is a private key or a provider's token, and can be nothing else. */
  readonly isUnmistakable?: boolean;
  /** Caps the action, for a case that must be reported and must not be refused. */
  readonly atMost?: 'warn' | 'record';
  /** Makes this violation again about fewer keys, for when a rule that overrides this one has reported the others. */
  readonly narrowTo?: (keys: readonly string[]) => Violation[];
}

export interface AdmissionViolation extends Violation {
  /** Follows `Secret "name"` in a warning of 120 characters. */
  readonly brief: string;
}

/** One violation that names some keys, or none if there are no keys. */
export function aboutKeys<Found extends Violation>(
  keys: readonly string[],
  describe: (keys: readonly string[]) => Found,
): Found[] {
  return keys.length === 0
    ? []
    : [{ keys, narrowTo: (fewer: readonly string[]) => aboutKeys(fewer, describe), ...describe(keys) }];
}

/** Which requests the API server has to send for a rule. Each condition may say yes too often, and never too seldom. */
export interface RuleFilter {
  /** The creates and updates that it may flag. */
  readonly writes: Cel;
  /** The objects that it may flag if they are created, which a forcing tool will do after a 422. */
  readonly creates?: Cel;
  readonly deletions?: Cel;
  /** Whether `writes` are refused while no replica is up, if the rule denies. They must then be nearly exact. */
  readonly failsClosed?: boolean;
  /** The writes that `writes` leaves out because it cannot tell. They are sent, and never fail closed. */
  readonly undecided?: Cel;
  /** The chart's deletion policy refuses these before /validate is asked. So /mutate, which comes first, is asked too. */
  readonly refusals?: readonly Refusal[];
}

/** What the API server refuses by itself, through a ValidatingAdmissionPolicy. It must never be more than the rule does. */
export interface Refusal {
  readonly when: Cel;
  readonly message: string;
}

/** A write that a rule flags, as the fields of a Secret. The filter's test sends it through a real API server. */
export interface ExampleWrite {
  readonly stored?: object;
  readonly applied: object;
  readonly fieldManager?: string;
}

interface Description {
  readonly id: string;
  readonly defaultAction: Exclude<Action, 'ignore'>;
  readonly selectors: readonly RuleSelector[];
  /** The rest of a sentence that starts with "The rule fires when". */
  readonly summary: string;
  readonly explanation: string;
  /** The rules that say the same in weaker words. They leave out what this one has reported at least as severely. */
  readonly overrides?: readonly Rule[];
  /** In the second pass, the kinds without all of which it could be wrong. It is quiet if one is incomplete. */
  readonly needs?: readonly KindName[];
  /** No label of a Namespace changes its mode or level. */
  readonly ignoresLabels?: true;
}

type OfflinePlace = Exclude<Place, 'admission'>;

interface OfflineDefinition<Type extends Subject['type']> extends Description {
  readonly places: readonly OfflinePlace[];
  readonly takes: readonly Type[];
  readonly check: (subject: SubjectOf<Type>, requirements: readonly Requirement[]) => Violation[];
}

interface AdmissionDefinition<Type extends Subject['type']> extends Description {
  readonly places: readonly ['admission', ...OfflinePlace[]];
  readonly takes: readonly Type[];
  readonly check: (subject: SubjectOf<Type>, requirements: readonly Requirement[]) => AdmissionViolation[];
  readonly filter: RuleFilter;
  readonly example: ExampleWrite;
}

export interface Rule extends Description {
  readonly places: readonly Place[];
  readonly takes: readonly Subject['type'][];
  /** `requirements` are those of the subject's namespace. */
  readonly check: (
    subject: Subject,
    requirements: readonly Requirement[],
  ) => (Violation & Partial<AdmissionViolation>)[];
  readonly filter?: RuleFilter;
  readonly example?: ExampleWrite;
}

function forAnySubject<Type extends Subject['type']>({
  takes,
  check,
}: Pick<OfflineDefinition<Type>, 'takes' | 'check'>): Rule['check'] {
  const isTaken = (subject: Subject): subject is SubjectOf<Type> => takes.some((type) => type === subject.type);
  return (subject, requirements) => (isTaken(subject) ? check(subject, requirements) : []);
}

/** A rule for `check`, `audit` or both. */
export function offlineRule<Type extends Subject['type']>(definition: OfflineDefinition<Type>): Rule {
  return { ...definition, check: forAnySubject(definition) };
}

/** A rule that the webhook runs too. */
export function admissionRule<Type extends Subject['type']>(definition: AdmissionDefinition<Type>): Rule {
  return { ...definition, check: forAnySubject(definition) };
}
