import { listAt, textAt } from '../text/fields.ts';
import { instantOf } from '../text/time.ts';

/** The condition Ready of a Node or a Pod. */
export interface Readiness {
  readonly isReady: boolean;
  readonly since: number;
  readonly createdAt?: number;
}

export const conditionAt = (object: unknown, type: string): unknown =>
  listAt(object, 'status', 'conditions').find((condition) => textAt(condition, 'type') === type);

export function readinessOf(object: unknown): Readiness {
  const ready = conditionAt(object, 'Ready');
  return {
    isReady: textAt(ready, 'status') === 'True',
    since: instantOf(textAt(ready, 'lastTransitionTime')) ?? 0,
    createdAt: instantOf(textAt(object, 'metadata', 'creationTimestamp')),
  };
}
