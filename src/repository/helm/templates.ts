import { toBase64 } from '../../kinds/secret.ts';
import { countLineBreaks, lineFinder } from '../../text/lines.ts';
import { either, matcherOf, sequence } from '../../text/regex.ts';
import { TEMPLATED, templatedOr } from '../../values/placeholder.ts';

export const UNRENDERED =
  'an unrendered template, of which only the literal parts were read; check its output, as in: helm template CHART | secretgate check -';

export const hasHelmExpression = matcherOf({
  /** `{{ .Values.password }}`, `{{ quote $.Release.Name }}` */
  builtInObject: /\{\{[^{}]{0,200}(?<![\w)])\$?\.(?:Values|Release|Chart|Files|Capabilities)\b/,
  /** `{{- include "shop.labels" . }}` */
  include: /\{\{-? *include /,
});

/**
 * Braces where YAML expects a key or a value: `name: {{ name }}`, `- {% if prod %}`. In a quoted string they are
 * common in valid manifests.
 */
const BARE_EXPRESSION = /^[ \t]*(?:- +)*(?:[^\s#"'][^\n#"']{0,200}: +[^\n#"']{0,200})?\{[{%]/m;

/** Other tools' templates put whole lines in with `<NAME>` or `${NAME}`, or have directives such as `<% end %>`. */
const LONE_VARIABLE = /^[ \t]*(?:<[A-Z][A-Z0-9_]+>|\$\{\w+\}|<\/?[#%].*>)[ \t]*\r?$/m;

// A comment of a Go template may be long, and may hold braces.
const COMMENT_START = /\{\{-?\s*\/\*/;
const COMMENT_TEXT = /[^]{0,8000}?/;
const COMMENT_END = /\*\/\s*-?\}\}/;

const ACTIONS = {
  comment: sequence([COMMENT_START, COMMENT_TEXT, COMMENT_END]),
  /** An expression that helmfile keeps for later, in backquotes. */
  quotedExpression: /{{ ?`[^`]{1,99}` ?}}/,
  /** `{{ .Values.password }}` */
  expression: /\{\{[^]{0,2000}?\}\}(?!\})/,
  /** `{% if prod %}` */
  jinjaStatement: /\{%[^]{0,2000}?%\}/,
};
export const ACTION = either(Object.values(ACTIONS), 'g');

const isComment = (action: string): boolean => action.search(COMMENT_START) === 0;

/** Whether an action steers the template, and puts nothing in. */
const isControl = matcherOf({
  jinjaStatement: /^\{%/,
  comment: /^\{\{-?\s*\/\*/,
  /** `{{- if .Values.tls }}`, `{{ end }}` */
  keyword: /^\{\{-?\s*(?:if|else|end|range|with|define|block)\b/,
  /** `{{ $name := "db" }}` */
  assignment: /^\{\{-?\s*\$\w+\s*:?=/,
});

/** An action that puts in whole lines: `{{ toYaml . | nindent 4 }}` */
const INDENTS = /\bn?indent \d/;

/** An action that spells its value out: `{{ "text" | b64enc | quote }}` */
const LITERAL = /^\{\{-?\s*(b64enc )?"([^"\\\n]*)"((?:\s*\|\s*(?:b64enc|quote))*)\s*-?\}\}$/;

/** `default `, `default(`, `get "db.password" `, `coalesce .Values.password ` */
const FALLING_BACK = /\b(?:default[ (]|get "[\w.]{1,200}" |coalesce [$.\w ]{1,200})\s{0,4}/;
/** `"sesame"`, `'sesame'` */
const QUOTED = /"([^"\\\n]{1,400})"|'([^'\\\n]{1,400})'/;
const DEFAULT = sequence([FALLING_BACK, QUOTED]);
/** The last step of the value that an action reads: `.Values.db.password` */
const VALUE_READ = /\.Values(?:\.\w{1,80}){0,12}\.(\w{1,80})/;

function defaultIn(action: string): string | undefined {
  const [, doubleQuoted, singleQuoted] = DEFAULT.exec(action) ?? [];
  return doubleQuoted ?? singleQuoted;
}

/** The literals that a template falls back on, each under the name of the Helm value that would replace it. */
export function* valueDefaultsIn(template: string): Generator<{ key: string; value: string; offset: number }> {
  for (const { 0: action, index: offset } of template.matchAll(ACTION)) {
    const [value, key] = [defaultIn(action), VALUE_READ.exec(action)?.[1]];
    if (value !== undefined && key !== undefined && !isComment(action)) yield { key, value, offset };
  }
}

/** What follows an action that has no text after it on its line: ` \n`, `{{ end }}` */
const NO_TEXT_FOLLOWS = /^[ \t]*(?:\r?\n|$|\{\{)/;
const MAX_LOOK_AHEAD = 80;

/** Whether a line is a part of an expression that spans several. */
function isInLongAction(text: string, line: number): boolean {
  const lineAt = lineFinder(text);
  for (const { 0: action, index } of text.matchAll(ACTION))
    if (action.includes('\n') && lineAt(index) <= line && line <= lineAt(index + action.length)) return true;
  return false;
}

/** Whether template syntax is the reason that a document stops being valid YAML at one of its lines. */
export function failsAtTemplate(text: string, line: number): boolean {
  if (/^\{[{%]/m.test(text) || isInLongAction(text, line)) return true;
  // Other braces count only on that line or next to it. Further off they may be text in a block scalar.
  const near = text.split('\n', line + 1).slice(Math.max(0, line - 2));
  return near.some((one) => LONE_VARIABLE.test(one) || BARE_EXPRESSION.test(one) || hasHelmExpression(one));
}

/** `isAlone`: the action has its line to itself. */
function standInFor(action: string, isAlone: boolean): string {
  const [, encoded, literal, pipes = ''] = LITERAL.exec(action) ?? [];
  if (literal === undefined) {
    if (isAlone || isControl(action) || INDENTS.test(action)) return '';
    const fallback = defaultIn(action);
    return fallback === undefined ? TEMPLATED : templatedOr(fallback);
  }
  const value = encoded !== undefined || pipes.includes('b64enc') ? toBase64(literal) : literal;
  return pipes.includes('quote') ? `"${value}"` : value;
}

/** A template as YAML on the same lines: each branch is taken, and each expression becomes a placeholder. */
export function literalParts(template: string): string {
  let previousEnd = 0;
  // Whether the output's current line has nothing on it yet.
  let blankSoFar = true;
  const literal = template.replace(ACTION, (action, offset: number) => {
    const between = template.slice(previousEnd, offset);
    const lineStart = between.lastIndexOf('\n') + 1;
    blankSoFar = (lineStart > 0 || blankSoFar) && between.slice(lineStart).trim() === '';
    previousEnd = offset + action.length;
    const isAlone = blankSoFar && NO_TEXT_FOLLOWS.test(template.slice(previousEnd, previousEnd + MAX_LOOK_AHEAD));
    const standIn = standInFor(action, isAlone);
    blankSoFar &&= standIn === '';
    return standIn + '\n'.repeat(countLineBreaks(action));
  });
  return literal.replace(new RegExp(LONE_VARIABLE, 'gm'), '');
}
