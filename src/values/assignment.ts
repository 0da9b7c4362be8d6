// A credential that is assigned to a name, in a script or in a configuration file of any common syntax.
// Every quantifier that could be retried is bounded, so that a large value takes linear time.

import { either, matcherOf, matchesIn, sequence } from '../text/regex.ts';
import { wordList } from '../text/words.ts';
import { isLiteral, looksChosen } from './appearance.ts';
import { hintOf, suggestsCredential } from './credential-name.ts';
import { isNamedCredential } from './named-credential.ts';
import { EXPANSION } from './placeholder.ts';
import { isScrambled } from './scrambled.ts';
import { type Sighting, sightingIn } from './sighting.ts';
import { isPasswordWithDollar } from './stand-in.ts';

/** No name starts inside a word or a variable, in a list of ciphers, in a public identifier, or in a style sheet's selector: `a` */
const START_OF_NAME = /(?<![\w.$!-])(?<!type=["']|did:)/;
/** `password`, `$password =`, `"token"`, `['smtp_password']`, `\"token\"` */
const NAME = /(?:\$(?=\w{1,64} ?=))?([\w.-]{1,64})(?:\\?["']\]?)?/;
/** ` = `, `: `, ` => `, ` := `, but no comparison */
const OPERATOR = /[ \t]{0,64}(=>|:=|:|=(?![=~]))([ \t]{0,64})/;
const LEFT_SIDE = sequence([START_OF_NAME, NAME, OPERATOR], 'g');

/** `"open sesame"`, `'open sesame'`, `\"open sesame\"` */
const QUOTED_VALUE = /"([^"\n]{0,1024})"|'([^'\n]{0,1024})'|\\"([^"\\\n]{0,1024})\\"/;
/** `sesame` */
const BARE_VALUE = /([^\s,;&?"']{1,1024})/;
const VALUE = either([QUOTED_VALUE, BARE_VALUE], 'y');

/** In these languages text is always in quotes: `seed.mjs`, `sync.py` */
const PROGRAM_NAME = /\.(?:[cm]?[jt]s|py|rb|go|java|groovy|php|lua|pl|\w+sonnet|graphql)(?:\.tpl)?$/;
/** `#!/usr/bin/env python3` */
const PROGRAM_START = /^#![^\n]{0,40}(?:python|node|ruby|perl)/;

/** The end of a sentence that leads up to a name, as in a log message: `refresh the access ` */
const SENTENCE_BEFORE = /[A-Za-z]{2} $/;
/** What follows a variable that is passed on: `,`, ` })`, `)` */
const END_OF_ARGUMENT = /^(?:,| ?[)}])/;

const CLOSING_BRACKETS = /[)}\]]{1,8}$/;
const IDENTIFIER = /^[A-Za-z_]+$/;

/** In a script, one string's closing quote and the next one's opening quote enclose code, which is no value. */
const isCodeBetweenStrings = matcherOf({
  startsLikeCode: /^(?:[\s)[]|\\(?!x))/,
  endsInSpace: /\s$/,
  /** `httpd.*$name` */
  isPatternWithVariable: /\.\*\$[a-z]/,
  /** `Hash({}:{})` */
  hasFormatField: /(?<![A-Za-z\d])\{\}|\{\}(?![A-Za-z\d])/,
  hasExpansion: EXPANSION,
  /** `$user`, `Bearer $token`, `app:$password` */
  hasVariable: /(?:^'?|[\s:=/._\\-])\$\w/,
  /** `pass$SUFFIX` */
  hasShoutedVariable: /\$[A-Z_]{3,80}\b/,
});

/** Whether a value without quotes is source code, which reads a credential from somewhere else. */
const isExpression = matcherOf({
  /** `os.getenv(`, `env[`, `user+str(` */
  callOrIndex: /^[\w.]+(?:\+[a-z_]+)?[([]/,
  /** Ruby's and Perl's: `STDIN.read` */
  ofStream: /^(?:STDIN|ARGV|ENV)\./,
  /** `/tmp/$USER/token` */
  pathWithVariable: /^\.?\/[\w./-]*\$/,
  /** Of one that has spaces in it: `<result`, `<apiKey` */
  startOfBlank: /^<[a-z]+(?:Key|Token|Secret|Password)?$/,
  sqlCase: /^CASE$/,
  /** Terraform's names may have hyphens: `random_password.smtp-login.result` */
  resource: /^(?:var|local|data|module|[a-z]+_\w+)(?:\.[\w-]+)+$/,
  subshellOrEscape: /^[`(\\]/,
  /** In a Makefile the dollar is doubled: `$a`, `$$(` */
  variable: /^\$[\w$]/,
  /** What a shell's variable falls back on: `-$(`, `-$OTHER` */
  fallback: /^[-=]\$[({A-Z]/,
  /** The start of a tuple in Erlang: `{file` */
  tuple: /^\{[a-z_]+$/,
  /** The rest of a sed command: `//g`, `/d`, `.*` */
  restOfSedCommand: /^(?:\/\/?[a-z]?$|\.\*)/,
  /** `{err}`, `%s` */
  formatField: /^(?:\{[\w.]*[}:![(]|%[sdvq]\b)/,
  /** `!secret` */
  yamlTag: /^![A-Za-z_]+$/,
});

/** `settings.db_password` */
const PROPERTY = /^[a-z_]\w*(?:\.[A-Za-z_]\w*)+$/;
/** A passphrase, as a password manager may write it: `otter.bank.side` */
const DOTTED_WORDS = /^[a-z]{3,12}(?:\.[a-z]{3,12}){2,9}$/;
/** A property's path has one of these. */
const WORDS_OF_PROPERTY = new Set(
  wordList(`self this conf config cfg settings options args argument process app req request remote each dependency input
    value values content data result outputs`),
);

const isPassphrase = (value: string): boolean =>
  DOTTED_WORDS.test(value) &&
  !suggestsCredential(value) &&
  !value.split('.').some((word) => WORDS_OF_PROPERTY.has(word));

const isProperty = (value: string): boolean => PROPERTY.test(value) && !isPassphrase(value);

/** An assignment whose value has no quotes. */
interface BareAssignment {
  readonly name: string;
  readonly operator: string;
  /** The white space after the operator. */
  readonly gap: string;
  readonly value: string;
  /** A few characters on each side of it. */
  readonly before: string;
  readonly after: string;
}

const CONTEXT_LENGTH = 3;

/** What a log message says of a credential. */
const STATUS_WORDS = new Set(
  wordList('missing invalid expired found set ok valid empty present required unknown hidden'),
);

function isProse({ name, operator, value, before, after }: BareAssignment): boolean {
  // A check's result: `PASS: all is well`
  if (name === 'PASS' && operator === ':' && /^ [^#]/.test(after) && !looksChosen(value)) return true;
  if (operator === ':' && STATUS_WORDS.has(value.toLowerCase())) return true;
  // A command that fetches it, in an instruction: `Password: kubectl -n`
  if (operator === ':' && after.startsWith(' -') && /^[a-z]+$/.test(value)) return true;
  if (/^ [A-Za-z]/.test(after)) return operator === ':' || /^[A-Z][a-z]*$/.test(value);
  return operator === ':' && SENTENCE_BEFORE.test(before) && !/\d/.test(value);
}

/** `password = db_password` copies a variable. In `password=secret`, one small word without spaces, it is the value. */
function isVariable({ name, operator, gap, value, after }: BareAssignment): boolean {
  if (!/^[a-z_]+$/i.test(value) || hintOf(value) === 'none' || isScrambled(value)) return false;
  if (END_OF_ARGUMENT.test(after) && (value === name || gap !== '')) return true;
  return operator !== ':' && (gap !== '' || !/^[a-z]+$/.test(value));
}

/** Each of these words is a password too, where it is written otherwise. */
function isKeyword({ operator, gap, value, after }: BareAssignment): boolean {
  // `token = new Token(`
  if (value === 'new' || value === 'await') return after.startsWith(' ');
  // A type in Terraform or in a schema: `password = string`, `password: string`
  if (value === 'string') return operator === ':' || gap !== '';
  // An operation of WildFly's: `/credential:remove`
  return value === 'remove' && operator === ':' && gap === '';
}

/** `1.2`, `v5.2.3-alpine`, `latest` */
const IMAGE_TAG = /^(?:v?\d{1,4}\.\d[\w.-]*|latest|stable)(?:@|$)/;

/** `3fa9c1d`, `sha-3fa9c1d` */
const COMMIT = /^(?:sha-)?(?:[0-9a-f]{7,12}|[0-9a-f]{40})$/;

/** An image can be named after what it handles, as in `registry/self-service-password:5.2`. */
const isImage = ({ operator, gap, value, before }: BareAssignment): boolean =>
  operator === ':' && gap === '' && (IMAGE_TAG.test(value) || (/\w\/$/.test(before) && COMMIT.test(value)));

function isBareCredential(assignment: BareAssignment): boolean {
  const { name, gap, value } = assignment;
  const isComment = gap !== '' && value.startsWith('#');
  if (isComment || [isProse, isVariable, isKeyword, isImage].some((test) => test(assignment))) return false;
  return isNamedCredential(name, value);
}

/** `\n` */
const ESCAPE = /\\[a-z]/;

const isScrambledLiteral = (text: string): boolean => isScrambled(text) && !EXPANSION.test(text) && !ESCAPE.test(text);

function quotedCredential(name: string, value: RegExpExecArray): Sighting | undefined {
  const [, doubleQuoted, singleQuoted, escaped = ''] = value;
  const quoted = doubleQuoted ?? singleQuoted ?? escaped;
  const isText = isPasswordWithDollar(quoted) || isScrambledLiteral(quoted) || !isCodeBetweenStrings(quoted);
  return isText && isNamedCredential(name, quoted) ? sightingIn(value, quoted, name) : undefined;
}

const START_OF_LINE = /(?:^|\n)$/;
/** On a line of its own, as in an env file, a value goes on past a separator: `,sesame` */
const REST_OF_LINE = /[,;&?][^\s=]{1,1024}(?=\r?\n|$)/y;

/** A closing quote may follow, escaped. */
const isSpeltOut = (bare: string): boolean =>
  isLiteral(bare.replace(/\\$/, '')) && (!(isExpression(bare) || isProperty(bare)) || isPasswordWithDollar(bare));

function bareCredential(left: RegExpExecArray, bare: string, isProgram: boolean): Sighting | undefined {
  const { 0: written, 1: name = '', 2: operator = '', 3: gap = '', index, input } = left;
  const offset = index + written.length;
  const value = bare.replace(CLOSING_BRACKETS, '');
  // In a program only a connection string, such as "host=db password=sesame1", has a value without quotes of its own.
  const isCode = isProgram && (operator !== '=' || gap !== '' || IDENTIFIER.test(value));
  // PowerShell's `$password = Read-Host` runs a command.
  if (isCode || written.startsWith('$') || !isSpeltOut(bare)) return undefined;
  const before = input.slice(Math.max(0, index - CONTEXT_LENGTH), index);
  const after = input.slice(offset + value.length, offset + value.length + CONTEXT_LENGTH);
  if (!isBareCredential({ name, operator, gap, value, before, after })) return undefined;
  REST_OF_LINE.lastIndex = offset + value.length;
  const rest = operator === '=' && START_OF_LINE.test(before) ? REST_OF_LINE.exec(input)?.[0] : undefined;
  return { text: value + (rest ?? ''), offset, setting: name };
}

/** All that is left of a line, if that is one word: `q7R&x(Lm2.Vb` */
const LAST_WORD = /[^\s"']{1,128}(?=[ \t]{0,8}(?:\r?\n|$))/y;
/** `&user=`, `;Port=`, `,host:` */
const NEXT_SETTING = /[,;&?][A-Za-z][a-z_.-]{1,40}\w{0,20}[=:]/;

/** In a file of settings, a generated password needs no quotes, whatever symbols it has. */
function generatedCredential({ 0: written, 1: name = '', index, input }: RegExpExecArray): Sighting | undefined {
  const offset = index + written.length;
  LAST_WORD.lastIndex = offset;
  const [text = ''] = LAST_WORD.exec(input) ?? [];
  const isOne = hintOf(name) === 'secret' && isScrambledLiteral(text) && !NEXT_SETTING.test(text);
  return isOne && isNamedCredential(name, text) ? { text, offset, setting: name } : undefined;
}

function credentialAfter(left: RegExpExecArray, isProgram: boolean): Sighting | undefined {
  const { 0: written, 1: name = '', index, input } = left;
  // The value is matched apart from its name, so that another assignment inside it is found too.
  VALUE.lastIndex = index + written.length;
  const value = VALUE.exec(input);
  const bare = value?.[4];
  if (value && bare === undefined) return quotedCredential(name, value);
  const sighting = bare === undefined ? undefined : bareCredential(left, bare, isProgram);
  return sighting ?? (isProgram ? undefined : generatedCredential(left));
}

/** The credentials that a text assigns to names. `key` is the text's own name, which may give away its language. */
export function* assignedCredentialsIn(key: string, text: string): Generator<Sighting> {
  const isProgram = PROGRAM_NAME.test(key) || PROGRAM_START.test(text);
  for (const left of matchesIn(text, LEFT_SIDE)) {
    const [written, name = ''] = left;
    // psql puts a variable in with `PASSWORD :'name'`.
    const sighting = suggestsCredential(name) && !written.endsWith(' :') && credentialAfter(left, isProgram);
    if (sighting) yield sighting;
  }
}
