// A password manager's symbols can make a password look like code, a variable or a path. Its letters tell it from those.

/** No longer text is one password: `q7R$x(Lm2.Vb` */
const ONE_PASSWORD = /^(?=.*[a-z])(?=.*[A-Z])[!-~]{10,128}$/;

/** Code that fetches a credential says so, however it shortens its other words: `b64dec(cfg.dbPwd)` */
const WORD_OF_CODE = /pass|pwd|secret|token|key|env|cred/i;

/** The name of a variable is short, and its words may be too: `$dbAdminPw`, `$user:$k8sJwt` */
const VARIABLES = /^(?:\$\w{1,14}[:/@.-]?){1,8}$/;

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
  if (!ONE_PASSWORD.test(text) || WORD_OF_CODE.test(text) || VARIABLES.test(text)) return false;
  const changes = text.match(CHANGE_OF_CLASS)?.length ?? 0;
  return changes >= MIN_CHANGES && shareOfWords(text) < MIN_SHARE_OF_WORDS;
}
