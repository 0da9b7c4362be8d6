import { Problem } from '../text/problem.ts';
import { printable } from '../text/words.ts';
import { parseSettings } from '../yaml/settings.ts';
import { mistakesIn } from './mistakes.ts';
import { type PolicyDocument, policySchema } from './schema.ts';

const MISTAKES_SHOWN = 20;

export function parsePolicyDocument(bytes: Uint8Array, file: string): PolicyDocument {
  const { value = {}, lineOf } = parseSettings(bytes, file);
  const result = policySchema.safeParse(value);
  if (result.success) return result.data;
  const mistakes = result.error.issues.slice(0, MISTAKES_SHOWN).flatMap((issue) => mistakesIn(issue, value));
  const lines = mistakes.map(({ path, message }) => `${printable(file)}:${lineOf(path)}: ${message}`);
  throw new Problem(lines.slice(0, MISTAKES_SHOWN).join('\n'));
}
