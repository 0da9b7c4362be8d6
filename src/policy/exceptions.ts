import { SECRET_EXCEPTION, type SecretException } from '../kinds/secret-exception.ts';
import { anyOf, type Matcher } from '../text/pattern.ts';
import { DAY, dayOf } from '../text/time.ts';
import { count, printable } from '../text/words.ts';
import { showKey, showName } from '../values/names.ts';
import { named, quoteName } from '../values/naming.ts';
import { lapseOf } from './allowlist.ts';
import { SUGGESTED_DAYS } from './exception-days.ts';

/** What the policy leaves to the teams. */
export interface Delegation {
  readonly inNamespace: Matcher;
  readonly rules: readonly string[];
  readonly maxDays: number;
}

/** The exceptions of a namespace. */
export type ExceptionFinder = (namespace: string) => Iterable<SecretException>;

/** The part of a policy that decides about exceptions. */
export interface Exceptions {
  readonly delegation?: Delegation;
  readonly exceptionsIn: ExceptionFinder;
}

export interface Standing {
  readonly state: 'Active' | 'Expired' | 'TooLong' | 'NotDelegated' | 'Invalid';
  readonly message: string;
}

export function isDelegated(
  delegation: Delegation | undefined,
  rule: string,
  namespace: string,
): delegation is Delegation {
  return (
    delegation !== undefined && delegation.rules.includes(rule) && namespace !== '' && delegation.inNamespace(namespace)
  );
}

/** Whether an exception has an effect, and if not, why. */
export function standingOf(exception: SecretException, delegation: Delegation | undefined, now: number): Standing {
  if (!delegation?.inNamespace(exception.namespace))
    return { state: 'NotDelegated', message: 'the policy delegates nothing to this namespace' };
  const others = exception.rules.filter((rule) => !delegation.rules.includes(rule));
  const notDelegated = `the policy does not delegate ${named('rule', others, showKey)}`;
  if (others.length === exception.rules.length) return { state: 'NotDelegated', message: notDelegated };
  if (now >= lapseOf(exception)) return { state: 'Expired', message: `it expired on ${exception.expires}` };
  const latest = dayOf(now + delegation.maxDays * DAY);
  if (exception.expires > latest)
    return {
      state: 'TooLong',
      message: `it expires after ${latest}, and the policy's maxDays is ${delegation.maxDays}`,
    };
  return {
    state: 'Active',
    message: others.length > 0 ? `in part: ${notDelegated}` : `good through ${exception.expires}`,
  };
}

/** What an exception has to cover. */
export interface Claim {
  readonly rule: string;
  readonly namespace: string;
  readonly name: string;
  readonly keys: readonly string[];
}

/** `reason` if an exception lets a finding pass. Otherwise `note` tells of one that would, and has no effect. */
export function exceptionFor(
  { rule, namespace, name, keys }: Claim,
  { delegation, exceptionsIn }: Exceptions,
  now: number,
): { reason?: string; note?: string } {
  let note: string | undefined;
  for (const exception of exceptionsIn(namespace)) {
    if (!exception.rules.includes(rule) || !anyOf(exception.names)(name)) continue;
    if (exception.keys && (keys.length === 0 || !keys.every(anyOf(exception.keys)))) continue;
    const { state, message } = standingOf({ ...exception, rules: [rule] }, delegation, now);
    const title = `${SECRET_EXCEPTION.name} ${quoteName(exception.name)}`;
    if (state === 'Active') return { reason: `${printable(exception.reason)} (${title})` };
    note ??= ` Its ${title} has no effect: ${message}.`;
  }
  return { note };
}

const MAX_KEYS_IN_COMMAND = 10;

/** Tells a team how to exempt what was refused. Only names that are safe in a shell go into the command. */
export function offerOf({ rule, namespace, name, keys }: Claim, { maxDays }: Delegation): string {
  const isSafe = (text: string, show: (text: string) => string): boolean => text !== '' && show(text) === text;
  const object = isSafe(namespace, showName) && isSafe(name, showName) ? `${namespace}/${name}` : 'NAMESPACE/NAME';
  const pinned =
    keys.length <= MAX_KEYS_IN_COMMAND && keys.every((key) => isSafe(key, showKey))
      ? keys.map((key) => ` --key=${key}`).join('')
      : '';
  const days = maxDays < SUGGESTED_DAYS ? ` --days ${maxDays}` : '';
  return `Your team may exempt it for up to ${count(maxDays, 'day')} with a SecretException, which this prints: "secretgate exception ${object} --rule ${rule}${pinned}${days} --reason WHY"`;
}
