// The rules and the inventory's formats say the same of a gap.

import { dayOf } from '../text/time.ts';
import { clip, count, quote } from '../text/words.ts';
import { namedKeys } from '../values/naming.ts';
import { shortTitleOfOrigin, titleOfOrigin } from './origin-title.ts';
import type { AgeGap, Compliance, Gap } from './requirements.ts';

export const anyOfThese = (allowed: readonly string[]): string => allowed.map((one) => clip(one)).join(' or ');

const hasOrHave = (keys: readonly string[]): string => `${namedKeys(keys)} ${keys.length === 1 ? 'has' : 'have'}`;

function describeAgeGap(gap: AgeGap): string {
  switch (gap.type) {
    case 'old':
      return `${hasOrHave(gap.keys)} not changed since ${dayOf(gap.since ?? 0)}, and the limit is ${count(gap.maxAgeDays, 'day')}`;
    case 'may be old':
      return `${namedKeys(gap.keys)} may be older than ${count(gap.maxAgeDays, 'day')}: the Secret was created on ${dayOf(gap.since ?? 0)}, and no change is recorded`;
    case 'unproved':
      return `no change of ${namedKeys(gap.keys)} is recorded, and a restored or renamed one looks new too`;
    case 'doubtful key':
      return `${namedKeys(gap.keys)} may hold a credential, and no change is recorded within ${count(gap.maxAgeDays, 'day')}`;
  }
}

/** A clause, without a capital or a full stop. */
export function describeGap(gap: Gap): string {
  if ('maxAgeDays' in gap) return describeAgeGap(gap);
  switch (gap.type) {
    case 'origin':
      return `its origin is ${gap.origin.type} (${titleOfOrigin(gap.origin)}), and must be ${anyOfThese(gap.allowed)}`;
    case 'store':
      return `it takes values from ${gap.sources.join(' and ')}, and may only from ${anyOfThese(gap.allowed)}`;
    case 'other writer':
      return `${quote(gap.manager)} has written ${namedKeys(gap.keys)}`;
    case 'origin unknown':
      return 'nothing says who wrote it';
    case 'producer not found':
      return `it says that it is made by ${shortTitleOfOrigin(gap.origin)}, which was not found`;
    case 'not synced':
      return `${shortTitleOfOrigin(gap.origin)} has not written it since its spec changed, so the values may be another store's`;
    case 'writer unclear':
      return `it has no owner, and ${quote(gap.manager)} may be a person's program as well as a controller`;
    case 'producers unread':
      return 'not every object that could make it was read';
    case 'not the tool':
      return `${quote(gap.manager)} wrote ${namedKeys(gap.keys)}, and its tool is not known to have done so since`;
    case 'no writer':
      return `nothing says who wrote ${namedKeys(gap.keys)}`;
  }
}

/** Why a Secret has its standing. */
export function describeCompliance({ gaps, shown }: Compliance): string {
  if (gaps.length > 0) return gaps.map(describeGap).join('; ');
  if (shown.isEmpty) return 'it holds no value';
  const parts = shown.origin ? ['its origin is allowed'] : [];
  if (shown.maxAgeDays !== undefined)
    parts.push(
      shown.hasCredential
        ? `each credential has changed within ${count(shown.maxAgeDays, 'day')}`
        : 'it holds no credential',
    );
  return parts.join(', and ');
}
