/**
 * An expression for the API server, safe to put beside any operator. An error in one refuses the write under
 * failurePolicy Fail, so every field that may be absent is read with `?`.
 */
export type Cel = string;

function joined(operator: string, neutral: Cel, parts: readonly Cel[]): Cel {
  if (parts.length <= 1) return parts[0] ?? neutral;
  return `(${parts.join(` ${operator} `)})`;
}

export const or = (...parts: readonly Cel[]): Cel => joined('||', 'false', parts);
export const and = (...parts: readonly Cel[]): Cel => joined('&&', 'true', parts);
export const not = (part: Cel): Cel => `!(${part})`;
export const choose = (test: Cel, yes: Cel, no: Cel): Cel => `(${test} ? ${yes} : ${no})`;

/** A literal. Its `@` is escaped, since that character marks a slot. */
export const constant = (value: string | readonly string[]): Cel => JSON.stringify(value).replaceAll('@', '\\u0040');

/** Evaluates a long condition once. Kubernetes has no `cel.bind`, so it loops over a list of one. */
export const withBound = (name: string, value: Cel, body: Cel): Cel => `[${value}].exists(${name}, ${body})`;

/** A place that the chart fills from the policy, with a constant. templates/_filter.tpl lists the names. */
export const slot = (name: string): Cel => `@${name}@`;

/** The characters besides the star that mean something in a pattern: `.`, `$` */
const REGEX_SYNTAX = /[\\^$.+?()[\]{}|]/g;

/** For built-in patterns, in which `*` stands for any run of characters. */
export function matchesAny(text: Cel, patterns: readonly string[]): Cel {
  if (!patterns.some((pattern) => pattern.includes('*'))) return `${text} in ${constant(patterns)}`;
  const choices = patterns.map((pattern) => pattern.replace(REGEX_SYNTAX, '\\$&').replaceAll('*', '.*'));
  return `${text}.matches(${constant(`(?s)^(?:${choices.join('|')})$`)})`;
}
