import { offlineRule } from './rule.ts';

export const exceptionUnused = offlineRule({
  id: 'exception-unused',
  defaultAction: 'warn',
  places: ['audit'],
  takes: ['exception'],
  selectors: [],
  summary: 'a SecretException has expired, or covers nothing any more',
  explanation: `One that is left behind would let the next mistake under the same name pass. An exception covers nothing if
no finding needs it, and each Secret that it names is gone or is now made by a tool such as External Secrets. The rule
is quiet about what an audit cannot see: any other stored Secret may still need it in Git.

Delete it, in Git if it comes from there.`,
  check({ exception: { expires }, use }) {
    if (use === 'in use') return [];
    return [
      use === 'expired'
        ? { variant: use, cause: `it expired on ${expires}, and has no effect.`, fix: 'Delete it, or renew it.' }
        : {
            variant: use,
            cause: 'nothing that is stored needs it.',
            fix: 'Delete it, unless its Secret is still to come or exists only during a sync.',
          },
    ];
  },
});
