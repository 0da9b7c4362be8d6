import { existsSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';

export const UNRENDERED = 'an unrendered template; check its output, as in: helm template CHART | secretgate check -';

const HELM_EXPRESSION = /\{\{[^{}]{0,200}(?<![\w)])\$?\.(?:Values|Release|Chart|Files|Capabilities)\b|\{\{-? *include /;

/** Braces where YAML expects a key or a value. In a quoted string they are common in valid manifests. */
const BARE_EXPRESSION = /^[ \t]*(?:- +)*(?:[^\s#"'][^\n#"']{0,200}: +[^\n#"']{0,200})?\{\{/m;

export function isChartTemplate(file: string, source: string): boolean {
  if (!source.includes('{{')) return false;
  const parts = resolve(file).split(sep);
  return parts.some(
    (part, index) => part === 'templates' && existsSync(join(parts.slice(0, index).join(sep) || sep, 'Chart.yaml')),
  );
}

export function hasHelmExpression(text: string): boolean {
  return HELM_EXPRESSION.test(text);
}

/** Whether template syntax is the likely reason that a file stops being valid YAML at a line. */
export function looksTemplated(source: string, line: number): boolean {
  // Braces further off may be text in a block scalar, unless they start their line.
  const near = source.split('\n', line + 1).slice(Math.max(0, line - 2));
  return hasHelmExpression(source) || /^\{\{/m.test(source) || near.some((text) => BARE_EXPRESSION.test(text));
}
