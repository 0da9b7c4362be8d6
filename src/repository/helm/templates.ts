import { basename, dirname, join, resolve } from 'node:path';
import { toBase64 } from '../../kinds/secret.ts';
import { countLineBreaks } from '../../text/lines.ts';
import { TEMPLATED } from '../../values/placeholder.ts';

export const UNRENDERED =
  'an unrendered template, of which only the literal parts were read; check its output, as in: helm template CHART | secretgate check -';

const HELM_EXPRESSION = /\{\{[^{}]{0,200}(?<![\w)])\$?\.(?:Values|Release|Chart|Files|Capabilities)\b|\{\{-? *include /;

/** Braces where YAML expects a key or a value. In a quoted string they are common in valid manifests. */
const BARE_EXPRESSION = /^[ \t]*(?:- +)*(?:[^\s#"'][^\n#"']{0,200}: +[^\n#"']{0,200})?\{[{%]/m;

/** Other tools' templates put whole lines in with `<NAME>` or `${NAME}`, or have directives on lines of their own. */
const LONE_VARIABLE = /^[ \t]*(?:<[A-Z][A-Z0-9_]+>|\$\{\w+\}|<\/?[#%].*>)[ \t]*\r?$/m;

const ACTION = /\{\{-?\s*\/\*[^]{0,8000}?\*\/\s*-?\}\}|\{\{[^]{0,2000}?\}\}(?!\})|\{%[^]{0,2000}?%\}/g;
const CONTROL = /^\{%|^\{\{-?\s*(?:\/\*|(?:if|else|end|range|with|define|block)\b|\$\w+\s*:?=)/;

/** `{{ "text" | b64enc | quote }}` spells its value out. */
const LITERAL = /^\{\{-?\s*(b64enc )?"([^"\\\n]*)"((?:\s*\|\s*(?:b64enc|quote))*)\s*-?\}\}$/;

export function hasHelmExpression(text: string): boolean {
  return HELM_EXPRESSION.test(text);
}

/** Whether template syntax is the reason that a document stops being valid YAML at one of its lines. */
export function failsAtTemplate(text: string, line: number): boolean {
  // Braces further off may be text in a block scalar, unless they start their line.
  const near = text.split('\n', line + 1).slice(Math.max(0, line - 2));
  return (
    /^\{[{%]/m.test(text) ||
    near.some((one) => LONE_VARIABLE.test(one)) ||
    near.some((one) => BARE_EXPRESSION.test(one) || hasHelmExpression(one))
  );
}

function standInFor(action: string, alone: boolean): string {
  const [, encoded, literal, pipes = ''] = LITERAL.exec(action) ?? [];
  if (literal === undefined) return alone || CONTROL.test(action) || /\bn?indent \d/.test(action) ? '' : TEMPLATED;
  const value = encoded !== undefined || pipes.includes('b64enc') ? toBase64(literal) : literal;
  return pipes.includes('quote') ? `"${value}"` : value;
}

/** A template as YAML on the same lines: each branch is taken, and each expression becomes a placeholder. */
export function literalParts(template: string): string {
  let previousEnd = 0;
  let blankSoFar = true;
  const literal = template.replace(ACTION, (action, offset: number) => {
    const between = template.slice(previousEnd, offset);
    const lineStart = between.lastIndexOf('\n') + 1;
    blankSoFar = (lineStart > 0 || blankSoFar) && between.slice(lineStart).trim() === '';
    previousEnd = offset + action.length;
    const alone = blankSoFar && /^[ \t]*(?:\r?\n|$|\{\{)/.test(template.slice(previousEnd, previousEnd + 80));
    const standIn = standInFor(action, alone);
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
