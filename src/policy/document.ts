import { fieldsAt } from '../text/fields.ts';
import { Problem } from '../text/problem.ts';
import { printable } from '../text/words.ts';
import { parseSettings } from '../yaml/settings.ts';
import { mistakesIn } from './mistakes.ts';
import { type PolicyDocument, policySchema } from './schema.ts';
import { holdsChartValues, strayKeysIn } from './values-file.ts';

const MISTAKES_SHOWN = 20;

/** Reads a policy file, or the policy in the chart's values file. */
export function parsePolicyDocument(bytes: Uint8Array, file: string): PolicyDocument {
  const { value = {}, lineOf } = parseSettings(bytes, file);
  const isValues = holdsChartValues(value);
  const document = isValues ? (fieldsAt(value).policy ?? {}) : value;
  const result = policySchema.safeParse(document);
  const issues = result.error?.issues.slice(0, MISTAKES_SHOWN) ?? [];
  const mistakes = [
    ...(isValues ? strayKeysIn(value) : []),
    ...issues.flatMap((issue) => mistakesIn(issue, document, isValues ? ['policy'] : [])),
  ];
  if (result.success && mistakes.length === 0) return result.data;
  const lines = mistakes.map(({ path, message }) => `${printable(file)}:${lineOf(path)}: ${message}`);
  throw new Problem(lines.slice(0, MISTAKES_SHOWN).join('\n'));
}
