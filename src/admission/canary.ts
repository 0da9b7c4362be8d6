import { and, type Cel } from '../cel/expression.ts';
import { hasEntry } from '../cel/request.ts';
import type { Policy } from '../policy/policy.ts';
import type { AdmissionRequest, Route } from './review.ts';

/** Marks `doctor`'s dry runs. It exempts from nothing: it only makes the webhook say that it was there. */
export const CANARY_LABEL = 'secretgate/canary';

export const IS_CANARY: Cel = and('request.?dryRun.orValue(false)', hasEntry('object', 'labels', CANARY_LABEL));

/** The webhook's answer to a canary. Only a warning can carry it to `doctor`, so its form is a protocol between releases. */
const noticeOf = (route: Route, digest: string): string => `[canary] /${route} has policy ${digest}`;
/** `[canary] /validate has policy 0…` */
const NOTICE = /\[canary\] \/(\w+) has policy ([0-9a-f]{64})/g;

export function canaryNotice(
  route: Route,
  { dryRun, secret }: AdmissionRequest,
  { digest }: Policy,
): string | undefined {
  return dryRun && secret?.metadata.labels.has(CANARY_LABEL) ? noticeOf(route, digest) : undefined;
}

/** The digest of the policy that answered on a route, from a response's warnings. */
export function digestNoticed(route: Route, warnings: string): string | undefined {
  for (const [, answered, digest] of warnings.matchAll(NOTICE)) if (answered === route) return digest;
  return undefined;
}
