import { textAt } from '../text/fields.ts';
import { instantOf } from '../text/time.ts';
import { conditionOf, conditionsOf } from './conditions.ts';

/** The condition Ready of a Node or a Pod. */
export interface Readiness {
  readonly isReady: boolean;
  readonly since: number;
  readonly createdAt?: number;
}

export function readinessOf(object: unknown, conditions = conditionsOf(object)): Readiness {
  const { status, lastTransitionTime } = conditionOf(conditions, 'Ready');
  return {
    isReady: status === 'True',
    since: instantOf(lastTransitionTime) ?? 0,
    createdAt: instantOf(textAt(object, 'metadata', 'creationTimestamp')),
  };
}
