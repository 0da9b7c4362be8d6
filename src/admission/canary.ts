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

const WATCH_STATES = ['starting', 'following', 'not served', 'broken'] as const;
export type WatchState = (typeof WATCH_STATES)[number];

/** By resource, the state of each watch that a replica's verdicts depend on. */
export type WatchStates = Partial<Record<'secretexceptions' | 'configmaps' | 'namespaces', WatchState>>;

/** `[canary] watches: configmaps=following;secretexceptions=not served.` */
const WATCHES_NOTICE = /\[canary\] watches: ([a-z =;]*)\./;

function watchesNoticeOf(states: WatchStates): string {
  const listed = Object.entries(states).map((entry) => entry.join('='));
  return `[canary] watches: ${listed.join(';')}.`;
}

export function canaryNotices(
  route: Route,
  { dryRun, secret }: AdmissionRequest,
  { policy, watches }: { readonly policy: Policy; readonly watches?: () => WatchStates },
): string[] | undefined {
  if (!dryRun || !secret?.metadata.labels.has(CANARY_LABEL)) return undefined;
  return [noticeOf(route, policy.digest), ...(watches && route === 'validate' ? [watchesNoticeOf(watches())] : [])];
}

/** What a replica said of its watches, from a response's warnings. One of release 0.2.0 says nothing. */
export function watchesNoticed(warnings: string): WatchStates | undefined {
  const listed = WATCHES_NOTICE.exec(warnings)?.[1]?.split(';');
  const stateOf = (resource: keyof WatchStates): WatchState | undefined =>
    WATCH_STATES.find((state) => listed?.includes(`${resource}=${state}`));
  return (
    listed && {
      secretexceptions: stateOf('secretexceptions'),
      configmaps: stateOf('configmaps'),
      namespaces: stateOf('namespaces'),
    }
  );
}

/** The digest of the policy that answered on a route, from a response's warnings. */
export function digestNoticed(route: Route, warnings: string): string | undefined {
  for (const [, answered, digest] of warnings.matchAll(NOTICE)) if (answered === route) return digest;
  return undefined;
}
