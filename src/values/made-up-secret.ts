// Words that a person types where a random key belongs. They look like the name of a Secret, or of a key in one.
import { matcherOf } from '../text/regex.ts';

/** A longer text is no such phrase. */
const MAX_LENGTH = 80;
/** `-`, `_`, ` ` */
const BETWEEN_WORDS = /[-_ ]/g;

/** Each is tried on the words run together. */
const boasts = matcherOf({
  /** `mysupersecretkey`, `verysecure` */
  ofSecrecy: /^(?:an?|my|some)?(?:super|very|top|really|notso|notvery)(?:secret|secure)/,
  /** `thisisasecret`, `shhthisismysecretkey` */
  ofItself: /thisis(?:a|my)[a-z]{0,12}secret(?:key)?$/,
  /** Harbor's chart encrypts with the first: `notasecurekey`, `insecuresecret` */
  ofWeakness: /(?:^notasecure|insecure)(?:secret|key)/,
  /** `devsecretkey`, `testjwtsecretkey` */
  ofPurpose: /^(?:dev|test|demo|local)[a-z]{0,12}secretkey$/,
});

/** `jwt-secret-change-me`, `key_change_in_production` */
const NOTE_TO_CHANGE = /(?<![a-z])change[-_]?(?:me|this|it|in)(?:[-_]in)?(?:[-_]prod[a-z]{0,6})?$/i;

/** Whether a value speaks of itself as no name does: `super-secret-key`, `jwt-secret-change-me` */
export function isMadeUpSecret(value: string): boolean {
  if (value.length > MAX_LENGTH) return false;
  return NOTE_TO_CHANGE.test(value) || boasts(value.toLowerCase().replace(BETWEEN_WORDS, ''));
}

/** `my-secret-key`, `dev_api_key`, `testToken` */
const FOR_TRYING_OUT = /^(?:my|dev|test|demo|local|some)(?:[-_]|[A-Z])/;

/** Samples name a cluster so, and its Secrets after it: `my-cluster-mongodb-encryption-key` */
const OF_SAMPLE_CLUSTER = /^my-cluster-/;

/** A Secret may be named so, but a key in one seldom is. */
export const isForTryingOut = (value: string): boolean => FOR_TRYING_OUT.test(value) && !OF_SAMPLE_CLUSTER.test(value);
