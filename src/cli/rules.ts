import { closest } from 'fastest-levenshtein';
import { ruleTable, ruleText } from '../report/rules.ts';
import { RULES } from '../rules/index.ts';
import { Problem } from '../text/problem.ts';
import { quote } from '../text/words.ts';
import { print } from './output.ts';

export function run(id: string | undefined): void {
  if (id === undefined) {
    print(ruleTable(RULES));
    return;
  }
  const rule = RULES.find((candidate) => candidate.id === id);
  const ids = RULES.map((candidate) => candidate.id);
  if (!rule) throw new Problem(`there is no rule ${quote(id)}; did you mean "${closest(id, ids)}"?`);
  print(ruleText(rule));
}
