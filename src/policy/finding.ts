import type { ClusterHolding } from '../inventory/value-place.ts';
import { SECRET } from '../kinds/secret.ts';
import type { Violation } from '../rules/rule.ts';
import type { Place } from '../rules/subject.ts';
import { showName } from '../values/names.ts';
import type { Standing } from './exceptions.ts';
import type { Selector } from './schema.ts';

/** What is learnt about a finding after its rule has spoken. */
export type Remark =
  | { readonly type: 'entry expired'; readonly expires: string }
  | { readonly type: 'entry undecided'; readonly selectors: readonly Selector[]; readonly place: Place }
  | { readonly type: 'exception without effect'; readonly name: string; readonly standing: Standing }
  | { readonly type: 'no room for exceptions' }
  /** At the level baseline it would not be denied. */
  | { readonly type: 'strict' }
  /** The Secret's tool deletes it before writing it, so a denial would lose it. */
  | { readonly type: 'deleted first'; readonly by: 'hook' | 'force' | 'replace' }
  /** The installed webhook is not asked about this Secret. */
  | { readonly type: 'not selected' }
  /** The keys on these lines have names that may be values. */
  | { readonly type: 'withheld keys'; readonly lines: readonly number[] }
  | { readonly type: 'withheld name' }
  /** The credentials inside its keys' texts: the names that they have there, and how many have none. */
  | { readonly type: 'inside'; readonly settings: readonly string[]; readonly unnamed: number }
  /** A cluster-wide object makes it. Unless `isSure`, that depends on the labels of its namespace. */
  | { readonly type: 'made by'; readonly kind: string; readonly isSure: boolean }
  /** It was rendered, and no file spells its value out. */
  | { readonly type: 'untraced' }
  /** It was rendered from this kustomization, and is shown where its value is spelt out. */
  | { readonly type: 'built by'; readonly file: string }
  /** Its file is inside an archive. */
  | { readonly type: 'packed' }
  /** It stands in a file where Kubernetes would not read it. */
  | { readonly type: 'hidden' }
  /** Where the clusters hold its credential. Only the caller of `check --live` ever sees this. */
  | { readonly type: 'live'; readonly clusters: readonly ClusterHolding[]; readonly matchesOnlyWhole: boolean }
  /** `commit` is the first that has the value. `files`: in how many it stands, or if it is gone, has stood. */
  | { readonly type: 'history'; readonly commit?: string; readonly present: boolean; readonly files: number };

/** A violation, and what the policy makes of it. Its `cause` and `fix` are the rule's words, which no code reads or edits. */
export interface Finding extends Omit<
  Violation,
  'atMost' | 'narrowTo' | 'offlineOnly' | 'wasDecrypted' | 'isUnmistakable'
> {
  readonly brief?: string;
  readonly rule: string;
  readonly action: 'deny' | 'warn' | 'record';
  readonly kind: string;
  /** These two are safe to show. `secrets` and `keys` are the real names, and must pass `showName` or `showKey`. */
  readonly namespace: string;
  readonly name: string;
  readonly secrets: readonly string[];
  readonly source?: string;
  readonly app?: string;
  /** The webhook would find the same if the object were written. */
  readonly atAdmission: boolean;
  /** A denial that warn mode turned into a warning. */
  readonly wouldDeny?: boolean;
  /** The reason of the allowlist entry or the exception that let it pass. */
  readonly allowlisted?: string;
  /** The name of that exception. */
  readonly exception?: string;
  /** Where the policy leaves it to the team to exempt it: for how long they may. */
  readonly offer?: { readonly maxDays: number };
  readonly remarks?: readonly Remark[];
  /** The stored object, in an audit. */
  readonly object?: { readonly apiVersion: string; readonly uid: string };
  /** The rule threw, with this. It must pass the redactor before it is shown. */
  readonly crash?: { readonly error: unknown };
}

export const SEVERITY: Record<Finding['action'], number> = { record: 0, warn: 1, deny: 2 };

export type Outcome = Finding['action'] | 'would-deny' | 'allowlisted';

export function outcomeOf({ action, wouldDeny, allowlisted }: Finding): Outcome {
  if (allowlisted !== undefined) return 'allowlisted';
  return wouldDeny ? 'would-deny' : action;
}

/** The action once warn mode is switched off. */
export function enforcedActionOf({ action, wouldDeny }: Finding): Finding['action'] {
  return wouldDeny ? 'deny' : action;
}

export function withRemark<Found extends Finding>(finding: Found, remark: Remark): Found {
  return { ...finding, remarks: [...(finding.remarks ?? []), remark] };
}

export function remarkOf<Type extends Remark['type']>(
  { remarks }: Finding,
  type: Type,
): Extract<Remark, { type: Type }> | undefined {
  return remarks?.find((remark): remark is Extract<Remark, { type: Type }> => remark.type === type);
}

/** The same for all findings about one object. */
export function objectIdOf({ kind, namespace, name }: Pick<Finding, 'kind' | 'namespace' | 'name'>): string {
  return JSON.stringify([kind, namespace, name]);
}

/** What a finding says, whichever object it is about. */
export function substanceOf({ rule, variant, secrets, keys, name, kind }: Finding): string {
  // A Secret's own name belongs to the object, and changes when that is renamed.
  const others = kind === SECRET.name ? secrets.filter((secret) => showName(secret) !== name) : secrets;
  return JSON.stringify([rule, variant, others, keys]);
}

/** Two findings are the same if this is, whatever their words, their action and their place in a file. */
export function identityOf(finding: Finding): string {
  return objectIdOf(finding) + substanceOf(finding);
}
