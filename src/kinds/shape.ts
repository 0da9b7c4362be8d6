// Schemas for the parts of an object, and the error for one that has another shape.
import * as z from 'zod';
import { isFields } from '../text/fields.ts';
import { Problem } from '../text/problem.ts';
import type { Path } from '../text/words.ts';
import { placeOf } from '../values/naming.ts';

/** Kubernetes treats null and absent alike. */
export function orElse<T extends z.ZodType>(schema: T, absent: z.output<T>): z.ZodType<z.output<T>> {
  return schema.nullish().transform((value) => value ?? absent);
}

export const text = orElse(z.string(), '');
export const flag = orElse(z.boolean(), false);

export function listOf<T extends z.ZodType>(item: T): z.ZodType<z.output<T>[]> {
  return orElse(z.array(item), []);
}

const MAX_ITEMS = 10_000;

/** For lists in a review. The length is checked first, as each malformed item would cost an error object. */
export function boundedListOf<T extends z.ZodType>(item: T): z.ZodType<z.output<T>[]> {
  const isShort = (value: unknown): boolean => !Array.isArray(value) || value.length <= MAX_ITEMS;
  return orElse(z.custom(isShort, `must have at most ${MAX_ITEMS} items`).pipe(z.array(item)), []);
}

const NO_ENTRIES: ReadonlyMap<string, string> = new Map();

/** A Map, because `__proto__` and `constructor` are valid keys in a Secret. Unquoted scalars count as text. */
export const textMap = z
  .unknown()
  .optional()
  .transform((value, context): ReadonlyMap<string, string> => {
    if (value === undefined || value === null) return NO_ENTRIES;
    const entries = new Map<string, string>();
    if (!isFields(value)) {
      context.addIssue({ code: 'custom', message: 'must be a mapping' });
      return entries;
    }
    for (const key of Object.keys(value)) {
      const item = value[key] ?? '';
      if (typeof item === 'string') entries.set(key, item);
      else if (typeof item === 'number' || typeof item === 'boolean') entries.set(key, String(item));
      else if (item instanceof Uint8Array) entries.set(key, Buffer.from(item).toString());
      else {
        context.addIssue({ code: 'custom', message: 'must be text', path: [key] });
        break;
      }
    }
    return entries;
  });

export class ShapeProblem extends Problem {
  readonly path: Path;

  constructor(what: string, issue: z.core.$ZodIssue | undefined, root: Path) {
    const path = [...root, ...(issue?.path ?? [])];
    super(`not a valid ${what}: ${placeOf(path) || 'the document'} ${expectation(issue)}`);
    this.path = path;
  }
}

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  object: 'a mapping',
  record: 'a mapping',
  array: 'a list',
  boolean: 'true or false',
};

/** Without a space after its colon, a field and its value are read as one long name, which is then not shown. */
function unknownField([name = '']: readonly string[]): string {
  return /^[a-z]{1,20}$/i.test(name) ? `has the unknown field "${name}"` : 'has an unknown field';
}

/** What was expected. What was found is left out, since it may be a value. */
export function expectation(issue: z.core.$ZodIssue | undefined): string {
  if (issue?.code === 'invalid_type') return `must be ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}`;
  if (issue?.code === 'invalid_value') return `must be ${issue.values.map(String).join(' or ')}`;
  if (issue?.code === 'too_small') return 'must not be empty';
  if (issue?.code === 'too_big') return `must be no longer than ${String(issue.maximum)}`;
  if (issue?.code === 'unrecognized_keys') return unknownField(issue.keys);
  return issue?.code === 'custom' ? issue.message : 'is malformed';
}

/** `root` is where the value stands in its document. */
export function parseAs<T extends z.ZodType>(schema: T, value: unknown, what: string, root: Path = []): z.output<T> {
  const result = schema.safeParse(value);
  if (!result.success) throw new ShapeProblem(what, result.error.issues[0], root);
  return result.data;
}
