// A password manager's symbols can make a password look like code, a variable or a path. Its letters tell it from those.

import { sequence } from '../text/regex.ts';

/** No longer text is one password: `q7R$x(Lm2.Vb` */
const ONE_PASSWORD = /^(?=.*[a-z])(?=.*[A-Z])[!-~]{10,128}$/;

/** Code that fetches a credential says so, however it shortens its other words: `b64dec(cfg.dbPwd)` */
const WORD_OF_CODE = /pass|pwd|secret|token|key|env|cred/i;

/** `$db2`, `$k8s`, `$Pg`, `$mySQL` */
const START_OF_VARIABLE = /\$(?:[a-z]{1,12}(?:\d|[A-Z]{2,3})?|[A-Z][a-z]{1,12}|k8s|b64)/;
/** Its words may be short, but they are few: `AdminPw1`, `_JWT` */
const REST_OF_VARIABLE = /(?:[A-Z_][a-z]{1,12}){0,3}(?:_?[A-Z]{2,4})?\d?/;
const VARIABLE = sequence([/^/, START_OF_VARIABLE, REST_OF_VARIABLE, /$/]);
/** What stands between two variables: `:$` */
const BEFORE_VARIABLE = /[:/@.-]?(?=\$)/;

/** `$dbAdminPw`, `$user:$k8sJwt` */
const isOnlyVariables = (text: string): boolean => text.split(BEFORE_VARIABLE).every((part) => VARIABLE.test(part));

/** `aB`, `a1`, `B2`, `3c` */
const CHANGE_OF_CLASS = /[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g;
const MIN_CHANGES = 2;

/** `read`, `Value`, `HOME` */
const RUN_OF_LETTERS = /[A-Z]?[a-z]+|[A-Z]{1,128}(?![a-z])/g;
/** It has a vowel, and can be spoken: `get`, `string` */
const WORD = /^(?=.*[aeiouy])(?!.*[^aeiouy]{4})[a-z]{3,40}$/i;
/** Of the letters and digits in a name, at least this share stands in words. */
const MIN_SHARE_OF_WORDS = 0.7;

function shareOfWords(text: string): number {
  const words = text.match(RUN_OF_LETTERS)?.filter((run) => WORD.test(run)) ?? [];
  return words.join('').length / text.replace(/[^A-Za-z\d]/g, '').length;
}

/** Whether a text has letters of both cases in an order that spells nothing. */
export function isScrambled(text: string): boolean {
  if (!ONE_PASSWORD.test(text) || WORD_OF_CODE.test(text) || isOnlyVariables(text)) return false;
  const changes = text.match(CHANGE_OF_CLASS)?.length ?? 0;
  return changes >= MIN_CHANGES && shareOfWords(text) < MIN_SHARE_OF_WORDS;
}
