import { SECRET_EXCEPTION, type SecretException } from '../kinds/secret-exception.ts';
import { anyOf, type Matcher } from '../text/pattern.ts';
import { DAY, dayOf, MINUTE } from '../text/time.ts';
import { printable } from '../text/words.ts';
import { quoteName } from '../values/naming.ts';
import { lapseOf } from './allowlist.ts';

/** In a replica without a working watch, the exceptions that it last saw keep counting for this long. Then none does. */
export const STALE_VIEW_TRUSTED_FOR = 15 * MINUTE;

/** What the policy leaves to the teams. */
export interface Delegation {
  readonly inNamespace: Matcher;
  readonly rules: readonly string[];
  readonly maxDays: number;
  readonly allowPatterns: boolean;
}

/** The exceptions of a namespace. */
export type ExceptionFinder = (namespace: string) => Iterable<SecretException>;

/** The part of a policy that decides about exceptions. */
export interface Exceptions {
  readonly delegation?: Delegation;
  readonly exceptionsIn: ExceptionFinder;
}

/** Whether an exception has an effect, and if not, why. `undelegated` are those of its rules that the policy keeps to itself. */
export type Standing =
  | { readonly state: 'Active'; readonly expires: string; readonly undelegated: readonly string[] }
  | { readonly state: 'Expired'; readonly expires: string }
  | { readonly state: 'TooLong'; readonly latest: string; readonly maxDays: number }
  | { readonly state: 'OverLimit' }
  | { readonly state: 'TooBroad' }
  /** Without `undelegated`, nothing is delegated to its namespace. */
  | { readonly state: 'NotDelegated'; readonly undelegated?: readonly string[] };

export function isDelegated(
  delegation: Delegation | undefined,
  rule: string,
  namespace: string,
): delegation is Delegation {
  return (
    delegation !== undefined && delegation.rules.includes(rule) && namespace !== '' && delegation.inNamespace(namespace)
  );
}

export function standingOf(exception: SecretException, delegation: Delegation | undefined, now: number): Standing {
  const { namespace, rules, expires } = exception;
  if (!delegation?.inNamespace(namespace)) return { state: 'NotDelegated' };
  const undelegated = rules.filter((rule) => !delegation.rules.includes(rule));
  if (undelegated.length === rules.length) return { state: 'NotDelegated', undelegated };
  if (now >= lapseOf(exception)) return { state: 'Expired', expires };
  if (!delegation.allowPatterns && exception.names.some((name) => name.includes('*'))) return { state: 'TooBroad' };
  if (exception.isOverLimit) return { state: 'OverLimit' };
  const { maxDays } = delegation;
  const latest = dayOf(now + maxDays * DAY);
  return expires > latest ? { state: 'TooLong', latest, maxDays } : { state: 'Active', expires, undelegated };
}

/** Whether an exception has an effect, or will have as the days pass. */
export const canCount = ({ state }: Standing): boolean => state === 'Active' || state === 'TooLong';

/**
 * Bounds the matching for one finding, as its keys times the characters of the patterns that they are tried against.
 * A team writes both, and could otherwise keep a replica busy for minutes.
 */
const MAX_KEY_MATCHING = 10_000_000;

/** What an exception has to cover. */
export interface Claim {
  readonly rule: string;
  readonly namespace: string;
  readonly name: string;
  readonly keys: readonly string[];
}

/** `reason` and `name` if an exception lets a finding pass. Otherwise `ineffective` is one that covers it and has no effect. */
export function exceptionFor(
  { rule, namespace, name, keys }: Claim,
  { delegation, exceptionsIn }: Exceptions,
  now: number,
): { reason?: string; name?: string; ineffective?: { name: string; standing: Standing } } {
  let ineffective;
  let matching = 0;
  for (const exception of exceptionsIn(namespace)) {
    if (!exception.rules.includes(rule) || !anyOf(exception.names)(name)) continue;
    if (exception.keys) {
      matching += keys.length * exception.keys.reduce((sum, pattern) => sum + pattern.length, 0);
      if (keys.length === 0 || matching > MAX_KEY_MATCHING || !keys.every(anyOf(exception.keys))) continue;
    }
    const standing = standingOf({ ...exception, rules: [rule] }, delegation, now);
    if (standing.state === 'Active')
      return {
        reason: `${printable(exception.reason)} (${SECRET_EXCEPTION.name} ${quoteName(exception.name)})`,
        name: exception.name,
      };
    ineffective ??= { name: exception.name, standing };
  }
  return { ineffective };
}
