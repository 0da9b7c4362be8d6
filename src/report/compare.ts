import { clip, count, quote } from '../text/words.ts';
import type { Rendered } from './layout.ts';

export type KeyComparison = 'same' | 'different' | 'only in first' | 'only in second';

export interface Comparison {
  readonly same: boolean;
  readonly keys: readonly { readonly key: string; readonly result: KeyComparison }[];
  readonly differingTypes?: readonly [string, string];
}

export function renderComparison({ same, keys, differingTypes }: Comparison): Rendered {
  const differing = keys.filter(({ result }) => result !== 'same').length;
  const lines = [
    ...keys.map(({ key, result }) => `${result.padEnd(16)}${clip(key)}`),
    same
      ? `The same values in ${count(keys.length, 'key')}.`
      : `Not the same in ${differing} of ${count(keys.length, 'key')}.`,
  ];
  if (differingTypes)
    lines.push(`Their types differ: ${differingTypes.map(quote).join(' and ')}. A type cannot be changed in place.`);
  return { json: { same, sameType: differingTypes === undefined, keys }, lines };
}
