import { closest, distance } from 'fastest-levenshtein';
import * as z from 'zod';
import { expectation } from '../kinds/shape.ts';
import { RULES } from '../rules/index.ts';
import { isFields } from '../text/fields.ts';
import { type Path, quote } from '../text/words.ts';
import { placeOf } from '../values/naming.ts';
import { policySchema } from './schema.ts';

export interface Mistake {
  readonly path: Path;
  readonly message: string;
}

function keysAllowedAt(path: Path): string[] {
  const unwrap = (schema: unknown): unknown =>
    schema instanceof z.ZodOptional || schema instanceof z.ZodNullable ? unwrap(schema.unwrap()) : schema;
  let schema: unknown = policySchema;
  for (const step of path) {
    if (schema instanceof z.ZodArray) schema = unwrap(schema.element);
    else if (schema instanceof z.ZodObject) schema = unwrap(schema.shape[String(step)]);
  }
  return schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
}

function valueAt(document: unknown, path: Path): unknown {
  return path.reduce((value: unknown, step): unknown => {
    if (Array.isArray(value)) return value[Number(step)];
    return isFields(value) ? value[String(step)] : undefined;
  }, document);
}

function wrongChoice(given: unknown, choices: string[], isRule: boolean): string {
  const allowed = isRule ? 'is no rule id (see "secretgate rules")' : `must be ${choices.join(' or ')}`;
  if (typeof given !== 'string') return allowed;
  if (isRule && RULES.some(({ id }) => id === given)) return `is ${given}, which cannot be delegated`;
  if (choices.includes(given)) return `${allowed}, without quotes`;
  const typed = given.slice(0, 80);
  const nearest = closest(typed, choices);
  // Only a near miss is repeated: anything else might be a value pasted into the wrong file.
  return `${distance(typed, nearest) <= 3 ? `(${quote(typed)}) ` : ''}${allowed}; did you mean "${nearest}"?`;
}

function whatIsWrong(issue: z.core.$ZodIssue, given: unknown): string {
  if (given === undefined && issue.code !== 'custom') return 'is required';
  const isInListOf = (key: string): boolean => issue.path.at(-2) === key && typeof issue.path.at(-1) === 'number';
  if (issue.code === 'invalid_value') return wrongChoice(given, issue.values.map(String), isInListOf('rules'));
  if (issue.code === 'invalid_format') {
    if (isInListOf('stores')) return 'must be KIND/NAME, such as ClusterSecretStore/vault';
    return issue.path.at(-1) === 'expires' ? 'must be a day, such as 2027-06-30' : 'is blank';
  }
  const unquoted = issue.code === 'invalid_type' && issue.expected === 'string' && typeof given !== 'object';
  return `${expectation(issue)}${unquoted ? '; put it in quotes' : ''}`;
}

/** Words a schema's complaint for the author of the policy. `root` is where that stands in its file. */
export function mistakesIn(issue: z.core.$ZodIssue, document: unknown, root: Path): Mistake[] {
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => {
      const path = [...root, ...issue.path, key];
      const nearest = closest(key.slice(0, 80), keysAllowedAt(issue.path));
      const what = issue.path.at(-1) === 'rules' ? 'rule id' : 'key';
      return { path, message: `${placeOf(path)} is an unknown ${what}; did you mean "${nearest}"?` };
    });
  }
  const path = [...root, ...issue.path];
  return [{ path, message: `${placeOf(path) || 'the policy'} ${whatIsWrong(issue, valueAt(document, issue.path))}` }];
}
