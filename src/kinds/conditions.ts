// A condition's message is left out on purpose: providers' errors can quote a value.
import * as z from 'zod';
import { fieldsAt } from '../text/fields.ts';
import { listOf, text } from './shape.ts';

export const conditions = listOf(
  z.object({ type: text, status: text, reason: text, lastUpdateTime: text, lastTransitionTime: text }),
);

export type Condition = z.output<typeof conditions>[number];

/** The conditions of any object. Malformed ones say nothing. */
export const conditionsOf = (object: unknown): Condition[] =>
  conditions.catch([]).parse(fieldsAt(object, 'status').conditions);

export function conditionOf(all: readonly Condition[] | undefined, wanted: string): Condition {
  return (
    all?.find(({ type }) => type === wanted) ?? {
      type: wanted,
      status: '',
      reason: '',
      lastUpdateTime: '',
      lastTransitionTime: '',
    }
  );
}
