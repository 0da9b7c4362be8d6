import type { Rule } from '../rules/rule.ts';
import { columns } from './layout.ts';

export function ruleTable(rules: readonly Rule[]): string {
  const rows = rules.map(({ id, defaultAction, places, summary }) => [id, defaultAction, places.join(', '), summary]);
  return columns([['RULE', 'DEFAULT', 'RUNS IN', 'FIRES WHEN'], ...rows]).join('\n');
}

export function ruleText({ id, defaultAction, places, selectors, summary, explanation }: Rule): string {
  return `${id}: fires when ${summary}.

Default action:       ${defaultAction}
Runs in:              ${places.join(', ')}
Allowlist selectors:  ${['namespaces', 'names', ...(places.includes('check') ? ['paths'] : []), ...selectors].join(', ')}

${explanation}`;
}
