import { RULES } from '../src/rules/index.ts';
import type { Rule } from '../src/rules/rule.ts';

function row({ id, defaultAction, places, summary }: Rule): string {
  return `| [\`${id}\`](#${id}) | ${defaultAction} | ${places.join(', ')} | ${summary} |`;
}

function section({ id, summary, explanation, selectors, places }: Rule): string {
  const names = ['namespaces', 'names', ...(places.includes('check') ? ['paths'] : []), ...selectors]
    .map((selector) => `\`${selector}\``)
    .join(', ');
  const text = explanation
    .replace(/"((?:kubectl|secretgate|audit)[^"]*)"/g, '`$1`')
    .replace(/(?<=: )kubectl .*/, '`$&`');
  return `## ${id}\n\nFires when ${summary}.\n\n${text}\n\nAllowlist selectors: ${names}.`;
}

export function rulesPage(): string {
  return `<!-- Written by "npm run generate" from src/rules. -->

# Rules

\`secretgate rules ID\` prints the same text. The [policy](policy.md#modes-and-actions) can change any rule's action.

| Rule | Default | Runs in | Fires when |
| --- | --- | --- | --- |
${RULES.map(row).join('\n')}

${RULES.map(section).join('\n\n')}
`;
}
