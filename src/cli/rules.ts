import { closest } from 'fastest-levenshtein';
import { RULES } from '../rules/index.ts';
import type { Rule } from '../rules/rule.ts';
import { Problem } from '../text/problem.ts';
import { quote } from '../text/words.ts';

function row({ id, defaultAction, places, summary }: Rule): string {
  return `${id.padEnd(27)}${defaultAction.padEnd(9)}${places.join(', ').padEnd(25)}${summary}\n`;
}

function explain({ id, defaultAction, places, selectors, summary, explanation }: Rule): string {
  return `${id}: fires when ${summary}.

Default action:       ${defaultAction}
Runs in:              ${places.join(', ')}
Allowlist selectors:  ${['namespaces', 'names', ...(places.includes('check') ? ['paths'] : []), ...selectors].join(', ')}

${explanation}
`;
}

export function run(id: string | undefined): void {
  if (id === undefined) {
    process.stdout.write(
      `${'RULE'.padEnd(27)}${'DEFAULT'.padEnd(9)}${'RUNS IN'.padEnd(25)}FIRES WHEN\n${RULES.map(row).join('')}`,
    );
    return;
  }
  const rule = RULES.find((candidate) => candidate.id === id);
  const ids = RULES.map((candidate) => candidate.id);
  if (!rule) throw new Problem(`there is no rule ${quote(id)}; did you mean "${closest(id, ids)}"?`);
  process.stdout.write(explain(rule));
}
