import { and, type Cel } from '../cel/expression.ts';
import { hasEntry } from '../cel/request.ts';
import type { Policy } from '../policy/policy.ts';
import type { AdmissionRequest, Route } from './review.ts';

/** Marks `doctor`'s dry runs. It exempts from nothing: it only makes the webhook say that it was there. */
export const CANARY_LABEL = 'secretgate/canary';

export const IS_CANARY: Cel = and('request.?dryRun.orValue(false)', hasEntry('object', 'labels', CANARY_LABEL));

export function canaryNotice(
  route: Route,
  { dryRun, secret }: AdmissionRequest,
  { digest }: Policy,
): string | undefined {
  return dryRun && secret?.metadata.labels.has(CANARY_LABEL) ? `[canary] /${route} has policy ${digest}` : undefined;
}

/** The digest of the policy that answered on a route, from a response's warnings. */
export function digestNoticed(route: Route, warnings: string): string | undefined {
  return new RegExp(`\\[canary\\] /${route} has policy ([0-9a-f]{64})`).exec(warnings)?.[1];
}
