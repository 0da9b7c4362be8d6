// A variable that has a default spells a value out, which is used whenever nothing else is set.

import { either, matchesIn, sequence } from '../text/regex.ts';
import { unquoted } from '../text/words.ts';

/** Not GlassFish's alias of a password. `${PASSWORD:=sesame}`, `${PASSWORD:-sesame}`, `${PASSWORD=sesame}` */
const SHELL_DEFAULT = /\$\{(?!ALIAS=)([A-Za-z_]\w{0,100})(?::[-=]|=)([^{}\n]{1,400})\}/;
/** Not the `env` of `${env:HOST}`: `${db.password:`, `${PASSWORD:` */
const SPRING_NAME = /\$\{([A-Z]\w{1,100}|[\w-]{1,50}\.[\w.-]{1,100}):/;
/** In `${NAME:0:8}` and `${NAME:-}` the colon means something else: `sesame}` */
const SPRING_LITERAL = /(?![-=]\})([^\s{}:?+][^{}:\n]{0,400})\}/;
const SPRING_DEFAULT = sequence([SPRING_NAME, SPRING_LITERAL]);
/** What `templatedOr` makes: `__TEMPLATED__6162__` */
const TEMPLATE_DEFAULT = /__TEMPLATED__([0-9a-f]{2,800})__/;

const ANY_DEFAULT = either([SHELL_DEFAULT, SPRING_DEFAULT, TEMPLATE_DEFAULT], 'g');

export interface Default {
  /** Empty for a template's expression. */
  readonly variable: string;
  readonly literal: string;
  readonly offset: number;
  readonly end: number;
}

export function* defaultsIn(text: string): Generator<Default> {
  for (const match of matchesIn(text, ANY_DEFAULT)) {
    const [found, shellName, shell, springName, spring, hex = ''] = match;
    const written = shell ?? spring;
    const literal = written === undefined ? Buffer.from(hex, 'hex').toString() : unquoted(written);
    yield { variable: shellName ?? springName ?? '', literal, offset: match.index, end: match.index + found.length };
  }
}

/** A text as it would be if no variable were set that has a default. Lines keep their numbers. */
export function withDefaults(text: string): string {
  let filled = '';
  let from = 0;
  for (const { literal, offset, end } of defaultsIn(text)) {
    filled += text.slice(from, offset) + literal;
    from = end;
  }
  return filled + text.slice(from);
}
