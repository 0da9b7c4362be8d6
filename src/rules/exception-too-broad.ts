import { showKey } from '../values/names.ts';
import { named } from '../values/naming.ts';
import { offlineRule } from './rule.ts';

/** `*`, `**` */
const ONLY_STARS = /^\*+$/;

const matchesAll = (patterns: readonly string[]): boolean => patterns.some((pattern) => ONLY_STARS.test(pattern));

export const exceptionTooBroad = offlineRule({
  id: 'exception-too-broad',
  defaultAction: 'warn',
  places: ['audit'],
  takes: ['exception'],
  selectors: [],
  summary: 'a SecretException covers every name and every key in its namespace',
  explanation: `It switches its rules off for the whole namespace, also for Secrets that do not exist yet.

Have the team list the names or the keys. To forbid patterns, set exceptions.delegated.allowPatterns to false.`,
  check({ exception: { names, keys = ['*'], rules }, use }) {
    if (use === 'expired' || !matchesAll(names) || !matchesAll(keys)) return [];
    return [
      {
        cause: `it exempts everything in its namespace from ${named('rule', rules, showKey)}.`,
        fix: 'Have its team list the names, or set exceptions.delegated.allowPatterns to false.',
      },
    ];
  },
});
