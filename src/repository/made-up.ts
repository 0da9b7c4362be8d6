// What differs between two renderings of a chart is made up anew each time, and so is not in Git.

import { toBase64 } from '../kinds/secret.ts';
import { isFields } from '../text/fields.ts';
import { TEMPLATED } from '../values/placeholder.ts';
import { meansSecret } from './objects.ts';

/** What stands between the runs of letters and digits that a generator could have made. */
const BETWEEN_RUNS = /([^\w+/]+)/;

/** Puts a placeholder for each part that differs. If the two do not have the same parts, it puts one for all. */
function maskedBy(
  separator: RegExp,
  mask: (one: string, other: string) => string,
): (one: string, other: string) => string {
  return (one, other) => {
    const [parts, others] = [one.split(separator), other.split(separator)];
    if (parts.length !== others.length) return TEMPLATED;
    return parts.map((part, index) => (part === others[index] ? part : mask(part, others[index] ?? ''))).join('');
  };
}

const maskedLine = maskedBy(BETWEEN_RUNS, () => TEMPLATED);
const maskedText = maskedBy(/(\n)/, maskedLine);

const decoded = (base64: string): string => Buffer.from(base64, 'base64').toString();

/** A value with a placeholder for each part of a text that its second rendering does not have. */
export function withoutMadeUp(value: unknown, second: unknown, isBase64 = false): unknown {
  if (typeof value === 'string' && typeof second === 'string' && value !== second)
    return isBase64 ? toBase64(maskedText(decoded(value), decoded(second))) : maskedText(value, second);
  if (Array.isArray(value) && Array.isArray(second))
    return value.map((item, index) => withoutMadeUp(item, second[index]));
  if (!isFields(value) || !isFields(second)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => {
      const holdsBase64 = isBase64 || (key === 'data' && meansSecret(value));
      return [key, key === 'metadata' ? item : withoutMadeUp(item, second[key], holdsBase64)];
    }),
  );
}
