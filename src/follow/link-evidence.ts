// Whether a value has passed along the links between two Secrets: by their values where those pass unchanged, and else by
// the times. The caller could read both Secrets, and only the caller gets the result.

import { changedAt, writtenAt } from '../inventory/changes.ts';
import type { Link, Side } from '../inventory/copies.ts';
import { type Secret, valueOf } from '../kinds/secret.ts';
import type { CopyState } from '../report/rotation-steps.ts';
import { latestOf, orderOf } from '../text/time.ts';
import { embeddedCredentials } from '../values/embedded-credential.ts';
import type { Holder } from './question.ts';

/** The keys of a Secret whose values a link carries. Empty if it carries none of those in question. */
export function carriedKeys({ here, there }: Link, { survey: { stored }, keys }: Holder): string[] {
  const wanted = (keys ?? [...stored.data.keys()]).filter((key) => key === (here.key ?? key));
  const picksOneKey =
    here.isVerbatim && here.key === undefined && there.property !== undefined && stored.data.has(there.property);
  return picksOneKey ? wanted.filter((key) => key === there.property) : wanted;
}

/** The key at the other end that has the very same value as a key at this one. */
function pairedKey({ here, there }: Link, key: string): string | undefined {
  if (!here.isVerbatim || !there.isVerbatim) return undefined;
  const property = here.key === undefined ? key : here.property;
  if (there.key === undefined) return property;
  return there.property === property ? there.key : undefined;
}

/** A key here and its key there. */
type Pair = readonly [string, string];

/** A marked copy has to have each key of its source; other readers may leave some out. */
function pairsOf(link: Link, from: Holder, other: Secret): Pair[] {
  const needsAll = link.there.role === 'reader' && !link.here.via && !link.there.via;
  return carriedKeys(link, from).flatMap((key) => {
    const paired = pairedKey(link, key);
    return paired !== undefined && (needsAll || other.data.has(paired)) ? [[key, paired] as const] : [];
  });
}

/** The keys under which the other Secret has what some links carry. Undefined if that may be any. */
export function keysAcross(links: readonly Link[], from: Holder, other: Secret): string[] | undefined {
  const lists = links.map((link) => {
    if (link.there.key !== undefined) return [link.there.key];
    const paired = from.keys || link.here.key !== undefined ? pairsOf(link, from, other).map(([, key]) => key) : [];
    return paired.length > 0 ? paired : undefined;
  });
  return lists.includes(undefined) ? undefined : [...new Set(lists.flatMap((list) => list ?? []))];
}

/** Whether one Secret has the value of another's key, whole or inside a longer one. */
function containsValue(holder: Secret, source: Secret, key: string): boolean {
  const value = Buffer.from(source.data.get(key) ?? '', 'base64');
  return value.length > 0 && [...holder.data.values()].some((text) => Buffer.from(text, 'base64').includes(value));
}

function hasCredentialInside(secret: Secret, keys: readonly string[]): boolean {
  return keys.some((key) => embeddedCredentials(key, valueOf(secret, key)).some(({ offset }) => offset > 0));
}

/** Whether one of two properties of an entry may have the other's credential inside it, as a URL has its password. */
export function mayOverlap(link: Link, from: Holder, other: Secret): boolean {
  const [one, keys] = [from.survey.stored, carriedKeys(link, from)];
  const otherKeys = link.there.key === undefined ? [...other.data.keys()] : [link.there.key];
  return (
    hasCredentialInside(other, otherKeys) ||
    hasCredentialInside(one, keys) ||
    keys.some((key) => containsValue(other, one, key))
  );
}

/** Whether the other end's filter keeps out all that is in question, and nothing that it lets in may have that inside. */
export function isWithheld(link: Link, from: Holder, other: Secret): boolean {
  const { withholds } = link.there;
  if (!withholds || !link.here.isVerbatim) return false;
  // A key that this end would have too, were it still in the entry, is left from before the change.
  const isLeftOver = (key: string): boolean => !from.survey.stored.data.has(key) && !link.here.withholds?.(key);
  if ([...other.data.keys()].some(isLeftOver)) return false;
  return carriedKeys(link, from).every(withholds) && !mayOverlap(link, from, other);
}

/** Whether one Secret has a key of another with its value in JSON, as in a copy of a whole entry. */
function containsProperty(holder: Secret, source: Secret, key: string): boolean {
  const property = `${JSON.stringify(key)}:${JSON.stringify(valueOf(source, key))}`;
  return [...holder.data.keys()].some((own) => valueOf(holder, own).includes(property));
}

/** Where each end has keys of its own, those that both have may be the ones that never change. */
function arePairsEnough(link: Link, from: Holder, other: Secret, pairs: readonly Pair[]): boolean {
  const [here, there] = [new Set(pairs.map(([key]) => key)), new Set(pairs.map(([, key]) => key))];
  const onlyHere = carriedKeys(link, from).filter((key) => !here.has(key));
  const onlyThere = link.there.key === undefined ? [...other.data.keys()].filter((key) => !there.has(key)) : [];
  return (
    onlyHere.length === 0 ||
    onlyThere.every((key) => containsProperty(from.survey.stored, other, key)) ||
    isWithheld(link, { ...from, keys: onlyHere }, other)
  );
}

const BY_ORDER = { after: 'synced', before: 'not synced', unknown: 'undated' } as const;

/** A sync leaves an immutable Secret as it is. */
const syncedAt = ({ survey }: Holder, { via }: Side): number | undefined =>
  survey.secret.immutable ? undefined : via?.sync?.syncedAt;

function byTimes({ here, there }: Link, from: Holder, to: Holder, since: number | undefined): CopyState {
  const [reader, readerSide, other, otherSide] =
    there.role === 'reader' ? [to, there, from, here] : [from, here, to, there];
  if (readerSide.pinnedTo !== undefined && readerSide.pinnedTo !== otherSide.pinnedTo) return 'pinned';
  const changed = changedAt(other.survey.secret, other.keys);
  const written = writtenAt(reader.survey.secret, reader.keys);
  const readAt = syncedAt(reader, readerSide) ?? written;
  // What is pushed into a store arrives there only with the push.
  const afterPush = changed === undefined ? undefined : latestOf([changed, otherSide.via?.sync?.syncedAt]);
  if (otherSide.role === 'source') return BY_ORDER[orderOf(readAt, afterPush)];
  const order = orderOf(readAt, since ?? changed);
  // The caller may give a time somewhat before the change. A sync in between brings nothing, and so writes nothing.
  const mayBeEarly = since !== undefined && orderOf(readAt, changed) !== 'after' && orderOf(written, since) !== 'after';
  return order === 'after' && mayBeEarly ? 'undated' : BY_ORDER[order];
}

function stateOfLink(link: Link, from: Holder, to: Holder, since: number | undefined): CopyState {
  const [one, other] = [from.survey.stored, to.survey.stored];
  const pairs = pairsOf(link, from, other);
  if (pairs.some(([key, paired]) => one.data.get(key) !== other.data.get(paired))) return 'different';
  if (pairs.length > 0 && arePairsEnough(link, from, other, pairs)) return 'same';
  const { key: keyThere } = link.there;
  const isHeldThere = carriedKeys(link, from).every((key) => containsValue(other, one, key));
  const isHeldHere =
    keyThere !== undefined &&
    link.here.role === 'reader' &&
    !link.here.isVerbatim &&
    containsValue(one, other, keyThere);
  return isHeldThere || isHeldHere ? 'same' : byTimes(link, from, to, since);
}

const WORST_FIRST: readonly CopyState[] = ['different', 'not synced', 'pinned', 'undated', 'synced', 'same'];

export function stateOfLinks(links: readonly Link[], from: Holder, to: Holder, since: number | undefined): CopyState {
  const states = links.map((link) => stateOfLink(link, from, to, since));
  return WORST_FIRST.find((state) => states.includes(state)) ?? 'undated';
}
