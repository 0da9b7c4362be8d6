// How the tools, most of which are written in Go, read the text of an annotation.
import { RE2JS } from 're2js';
import { isObjectName, type ObjectName } from '../kinds/metadata.ts';
import type { Matcher } from '../text/pattern.ts';

/** What Go's ParseBool takes for true. */
const GO_TRUE = new Set(['1', 't', 'T', 'true', 'True', 'TRUE']);

export const isGoTrue = (text = ''): boolean => GO_TRUE.has(text);

export const entriesOf = (list = ''): string[] =>
  list
    .split(',')
    .map((entry) => entry.trim())
    .filter(Boolean);

/** RE2 is what Go has, and no pattern can make it backtrack. One that is not valid matches nothing. */
export function goPattern(pattern: string): Matcher {
  let compiled: RE2JS | undefined;
  return (text) => {
    try {
      compiled ??= RE2JS.compile(pattern);
      return compiled.matcher(text).find();
    } catch {
      return false;
    }
  };
}

/** For a list of patterns, each of which has to match a whole name. */
export function anyGoPattern(list = ''): Matcher {
  const matchers = entriesOf(list).map((pattern) => goPattern(`^${pattern}$`));
  return (name) => matchers.some((matches) => matches(name));
}

/** `NAMESPACE/NAME`, or a name in the namespace `home`. */
export function objectNamed(text: string | undefined, home: string): ObjectName | undefined {
  const [name = '', namespace = home] = (text ?? '').trim().split('/').reverse();
  return isObjectName(name) && (namespace === home || isObjectName(namespace)) ? { namespace, name } : undefined;
}
