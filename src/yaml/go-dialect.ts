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

/** Go takes `\'` between double quotes. Anywhere else that is two characters of the value, so only one line is changed. */
function withPlainApostrophes(text: string, index: number): string {
  const lines = text.split('\n');
  const plain = lines[index]?.replace(ESCAPE, (escape) => (escape === "\\'" ? "'" : escape));
  return plain === undefined ? text : lines.with(index, plain).join('\n');
}

/**
 * A text that js-yaml has refused at the line of this index, with what only Go accepts spelt so that both do. Lines keep
 * their numbers.
 */
export function respeltFromGo(text: string, reason: string, index: number): string {
  if (reason.includes('unknown escape')) return withPlainApostrophes(text, index);
  return text.replace(TAG_OF_KEY, '$1').replace(ALIAS_AS_KEY, '$1 :');
}
