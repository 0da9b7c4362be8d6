import { basename, dirname, join, resolve } from 'node:path';
import { toBase64 } from '../../kinds/secret.ts';
import { countLineBreaks } from '../../text/lines.ts';
import { either, matcherOf, sequence } from '../../text/regex.ts';
import { TEMPLATED } from '../../values/placeholder.ts';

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
  /** `{{ .Values.password }}` */
  expression: /\{\{[^]{0,2000}?\}\}(?!\})/,
  /** `{% if prod %}` */
  jinjaStatement: /\{%[^]{0,2000}?%\}/,
};
const ACTION = either(Object.values(ACTIONS), 'g');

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

/** What follows an action that has no text after it on its line: ` \n`, `{{ end }}` */
const NO_TEXT_FOLLOWS = /^[ \t]*(?:\r?\n|$|\{\{)/;
const MAX_LOOK_AHEAD = 80;

/** Whether template syntax is the reason that a document stops being valid YAML at one of its lines. */
export function failsAtTemplate(text: string, line: number): boolean {
  if (/^\{[{%]/m.test(text)) return true;
  // Other braces count only on that line or next to it. Further off they may be text in a block scalar.
  const near = text.split('\n', line + 1).slice(Math.max(0, line - 2));
  return near.some((one) => LONE_VARIABLE.test(one) || BARE_EXPRESSION.test(one) || hasHelmExpression(one));
}

/** `isAlone`: the action has its line to itself. */
function standInFor(action: string, isAlone: boolean): string {
  const [, encoded, literal, pipes = ''] = LITERAL.exec(action) ?? [];
  if (literal === undefined) return isAlone || isControl(action) || INDENTS.test(action) ? '' : TEMPLATED;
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

/** The chart among whose templates a file is, if any. */
export function chartOf(file: string, exists: (path: string) => boolean): string | undefined {
  for (let folder = dirname(file); resolve(folder) !== resolve(folder, '..'); folder = join(folder, '..')) {
    if (basename(resolve(folder)) === 'templates' && exists(join(folder, '..', 'Chart.yaml')))
      return join(folder, '..');
  }
  return undefined;
}
