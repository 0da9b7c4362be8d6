import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { mutate, validate } from '../admission/admit.ts';
import type { Eventually } from '../admission/pending.ts';
import { responseTo, type Verdict } from '../admission/response.ts';
import { type AdmissionRequest, parseReview, type Route } from '../admission/review.ts';
import { withSecondLook } from '../admission/second-look.ts';
import type { Lookups } from '../cluster/lookups.ts';
import { LAST_APPLIED } from '../kinds/last-applied.ts';
import type { SecretException } from '../kinds/secret-exception.ts';
import { redactError } from '../logging/redact.ts';
import type { Policy } from '../policy/policy.ts';
import { Problem } from '../text/problem.ts';
import { bodyReader, CallerGone } from './body.ts';
import { recordReview, type Reviewed, type ReviewSummary, summaryOfReview, type Telemetry } from './record.ts';
import { listenerFor, send } from './router.ts';
import { BadRequest, overloaded } from './uploads.ts';

const ROUTES = { validate, mutate };
const JSON_TYPE = 'application/json';

export interface Webhook extends Telemetry {
  readonly policy: () => Policy;
  readonly exceptions?: () => Iterable<SecretException>;
  readonly lookups: Lookups;
  readonly clock: () => number;
}

function requestIn(body: unknown): AdmissionRequest {
  try {
    return parseReview(body);
  } catch (error) {
    throw error instanceof Problem ? new BadRequest(400, error.message) : error;
  }
}

/** Each holds its findings and at most a patch, for as long as a lookup may take. */
const MAX_WAITING = { reviews: 2000, patchLength: 16 * 1024 * 1024 };

function answered(summary: ReviewSummary, verdict: Verdict, started: number, help?: string): Reviewed {
  const response = responseTo(summary.uid, verdict, help);
  const json = JSON.stringify({ apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response });
  return { summary, findings: verdict.findings, response, json, seconds: (performance.now() - started) / 1000 };
}

/** Apart from `review`, so that what waits has no way to reach the body. */
function answeredLater(
  summary: ReviewSummary,
  verdict: Promise<Verdict>,
  started: number,
  waiting: Waiting,
  size: number,
  help?: string,
): Promise<Reviewed> {
  if (waiting.reviews >= MAX_WAITING.reviews || waiting.patchLength > MAX_WAITING.patchLength) throw overloaded();
  waiting.reviews++;
  waiting.patchLength += size;
  return verdict
    .then((found) => answered(summary, found, started, help))
    .finally(() => {
      waiting.reviews--;
      waiting.patchLength -= size;
    });
}

type Waiting = typeof MAX_WAITING;

function review(
  route: Route,
  body: unknown,
  { policy, lookups, clock }: Webhook,
  waiting: Waiting,
): Eventually<Reviewed> {
  const started = performance.now();
  const request = requestIn(body);
  const context = { policy: policy(), lookups, now: clock() };
  const verdict = withSecondLook(ROUTES[route](request, context), context);
  const summary = summaryOfReview(route, request);
  if (!(verdict instanceof Promise)) return answered(summary, verdict, started, context.policy.help);
  const patchLength = route === 'mutate' ? (request.secret?.metadata.annotations.get(LAST_APPLIED)?.length ?? 0) : 0;
  return answeredLater(summary, verdict, started, waiting, patchLength, context.policy.help);
}

/** Any status but 200 makes the API server follow the entry's failure policy. */
function refuse(request: IncomingMessage, reply: ServerResponse, error: unknown, { log, metrics }: Telemetry): void {
  if (error instanceof CallerGone) {
    metrics.dropped.inc({ reason: 'caller-gone' });
    return;
  }
  const isRoute = /^\/(?:validate|mutate)(?:\?|$)/.test(request.url ?? '');
  const problem = error ?? new BadRequest(isRoute ? 405 : 404, 'POST an AdmissionReview to /validate or /mutate');
  const bad = problem instanceof BadRequest;
  if (bad) {
    metrics.badRequests.inc({ code: problem.status });
    log.warn({ status: problem.status, cause: problem.message }, 'refused a request');
  } else {
    metrics.errors.inc({ stage: 'request' });
    log.error({ error: redactError(problem) }, 'failed to answer a request');
  }
  if (reply.headersSent) return;
  const body = { error: bad ? problem.message : 'internal error; see the secretgate log' };
  send(reply, bad ? problem.status : 500, JSON_TYPE, JSON.stringify(body));
}

export function webhookListener(webhook: Webhook): RequestListener {
  const read = bodyReader();
  const waiting = { reviews: 0, patchLength: 0 };
  const route =
    (name: Route) =>
    (request: IncomingMessage, reply: ServerResponse): Promise<void> =>
      read(request, (body) => review(name, body, webhook, waiting))
        .then((reviewed) => {
          send(reply, 200, JSON_TYPE, reviewed.json);
          return reviewed;
        })
        // A step of its own, so that all the answers of a turn are out before any is logged.
        .then((reviewed) => recordReview(reviewed, webhook));
  return listenerFor('post', { '/validate': route('validate'), '/mutate': route('mutate') }, (request, reply, error) =>
    refuse(request, reply, error, webhook),
  );
}
