// A credential that is assigned to a name, in a script or in a configuration file of any common syntax.
// Every quantifier that could be retried is bounded, so that a large value takes linear time.
import { either, matcherOf, sequence } from '../text/regex.ts';
import { hintOf } from './credential-name.ts';
import { isNamedCredential } from './named-credential.ts';

/** The name and the operator: `password = `, `"token": ` */
const LEFT_SIDE = /(?<![\w.$-])([\w.-]{1,64})["']?[ \t]{0,16}([:=])[ \t]{0,16}/;
/** `"open sesame"`, `'open sesame'` */
const QUOTED_VALUE = /"([^"\n]{0,1024})"|'([^'\n]{0,1024})'/;
/** A value without quotes, and the start of the next word if there is one: `sesame`, `must be` */
const BARE_VALUE = /([^\s,;&?"']{1,1024})( [A-Za-z])?/;

/** `password = "sesame"`, `token: sesame` */
export const ASSIGNMENT = sequence([LEFT_SIDE, either([QUOTED_VALUE, BARE_VALUE])], 'g');

/** In a script, one string's closing quote and the next one's opening quote enclose code, which is no value. */
const isCodeBetweenStrings = matcherOf({
  startsLikeCode: /^[\s\\)[]/,
  endsInSpace: /\s$/,
  hasVariable: /\$[\w({]/,
});

/** Whether a value without quotes is source code, which reads a credential from somewhere else. */
const isExpression = matcherOf({
  /** `os.getenv(`, `env[` */
  callOrIndex: /^[\w.]+[([]/,
  /** `settings.db_password` */
  property: /^[a-z_]\w*(?:\.[A-Za-z_]\w*)+$/,
  subshellOrEscape: /^[`(\\]/,
  variable: /^\$\w/,
  /** `!secret` */
  yamlTag: /^![A-Za-z_]+$/,
});

/** `password = db_password` copies a variable. In `password=secret`, one small word without spaces, it is the value. */
function isVariableName(value: string, assignment: string): boolean {
  if (!/^[a-z_]+$/i.test(value) || hintOf(value) === 'none') return false;
  return assignment.includes(' = ') || !/^[a-z]+$/.test(value);
}

/** Judges a match of `ASSIGNMENT`. */
export function isAssignedCredential(match: RegExpMatchArray): boolean {
  const [assignment, name = '', operator, doubleQuoted, singleQuoted, bare, nextWord] = match;
  if (bare === undefined) {
    const quoted = doubleQuoted ?? singleQuoted ?? '';
    return !isCodeBetweenStrings(quoted) && isNamedCredential(name, quoted);
  }
  const isProse = nextWord !== undefined && (operator === ':' || /^[A-Z][a-z]+$/.test(bare));
  if (isProse || isExpression(bare)) return false;
  if (operator === '=' && isVariableName(bare, assignment)) return false;
  const withoutClosingBrackets = bare.replace(/[)}\]]+$/, '');
  return isNamedCredential(name, withoutClosingBrackets);
}
