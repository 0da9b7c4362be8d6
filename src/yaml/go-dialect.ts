// Where Go's YAML parser, which kubectl, Helm and kustomize use, reads a text otherwise than js-yaml.

/** Go ends a line, and so a comment, at these too. */
const OTHER_LINE_BREAKS = /[\u0085\u2028\u2029]/g;

export const withGoLineBreaks = (text: string): string => text.replace(OTHER_LINE_BREAKS, '\n');

/** js-yaml refuses a tag on the first key of a mapping that has an anchor, and yq writes just that: `  !!merge <<: *base` */
const TAG_OF_KEY = /^([ \t]*)!![a-z]{3,5} (?=[^\s:]{1,200}:)/gm;
/** js-yaml takes the colon for a part of the alias: `  *app: web` */
const ALIAS_AS_KEY = /^([ \t]*(?:- )?\*[\w-]+):(?=\s)/gm;

/** `\'`, `\\` */
const ESCAPE = /\\./g;
/** A string, in which nothing is changed, or a dash that ends an item: `"a -, b"`, `-,` */
const STRING_OR_DASH = /"[^"]*"|'[^']*'|(?<![^\s[,])-(?=[,\]])/g;
/** `  |`, `>-` */
const LONE_INDICATOR = /^ *[|>][-+]?\s*$/;

/** These forms mean something else inside a text, so only a line at which js-yaml has failed is changed. */
function respeltLine(line: string, reason: string): string {
  // "it\'s"
  if (reason.includes('unknown escape')) return line.replace(ESCAPE, (escape) => (escape === "\\'" ? "'" : escape));
  // [kubectl, apply, -f, -]
  if (reason.includes('missed comma')) return line.replace(STRING_OR_DASH, (found) => (found === '-' ? '"-"' : found));
  // The start of a block, in the column of its key.
  return LONE_INDICATOR.test(line) ? ` ${line}` : line;
}

/**
 * A text that js-yaml has refused at the line of this index, with what only Go accepts spelt so that both do. Lines keep
 * their numbers.
 */
export function respeltFromGo(text: string, reason: string, index: number): string {
  const respelt = text
    .split('\n')
    .map((line, at) => (at === index ? respeltLine(line, reason) : line))
    .join('\n');
  return respelt === text ? text.replace(TAG_OF_KEY, '$1').replace(ALIAS_AS_KEY, '$1 :') : respelt;
}
