import type { Finding } from '../policy/finding.ts';
import { MAX_NAME_LENGTH } from '../text/words.ts';
import type { Verdict } from './response.ts';

/** A result that is there at once, unless it waits for a lookup. */
export type Eventually<Result> = Result | Promise<Result>;

const MAX_KEYS_KEPT = 50;

/** A copy that shares nothing with the review, not even a string that a shorter one was cut from. */
export function detached({ crash, keys = [], ...finding }: Finding): Finding {
  const isFew = keys.length <= MAX_KEYS_KEPT && keys.every((key) => key.length <= MAX_NAME_LENGTH);
  return {
    ...structuredClone({
      ...finding,
      keys: isFew ? keys : undefined,
      credentialKeys: undefined,
      standInKeys: undefined,
    }),
    crash,
  };
}

/** A function of its own, so that the callback that waits cannot keep the review in memory. */
function findingsOnceAnswered<Answer>(
  answer: Promise<Answer>,
  outcomes: ReadonlyMap<Answer, Finding[]>,
): Promise<Finding[]> {
  return answer.then((found) => outcomes.get(found) ?? []);
}

/**
 * Findings that depend on a lookup. A review may be megabytes, and must not be held while the lookup takes its time. So
 * it is judged now for each possible answer, and only those few findings wait.
 */
export function judgedForAnswer<Answer extends string>(
  answer: Eventually<Answer>,
  possible: readonly Answer[],
  judgeFor: (answer: Answer) => Finding[],
): Eventually<Finding[]> {
  if (typeof answer === 'string') return judgeFor(answer);
  return findingsOnceAnswered(answer, new Map(possible.map((one) => [one, judgeFor(one).map(detached)])));
}

export function verdictOf(
  parts: readonly Eventually<Finding[]>[],
  rest: Omit<Verdict, 'findings'>,
): Eventually<Verdict> {
  if (parts.every((part) => Array.isArray(part))) return { findings: parts.flat(), ...rest };
  return Promise.all(parts.map((part) => Promise.resolve(part))).then((all) => ({ findings: all.flat(), ...rest }));
}
