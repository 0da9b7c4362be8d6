import * as z from 'zod';
import { policySchema } from '../src/policy/schema.ts';

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** The committed files that derive from the source, by path. */
export function generatedFiles(): Record<string, string> {
  const policy = z.toJSONSchema(policySchema, { io: 'input', target: 'draft-7' });
  return { 'schema/policy.schema.json': json(policy) };
}
