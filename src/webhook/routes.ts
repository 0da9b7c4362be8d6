import type { ErrorRequestHandler, Express, RequestHandler, Response } from 'express';
import { mutate, validate } from '../admission/admit.ts';
import type { WatchStates } from '../admission/canary.ts';
import type { Eventually } from '../admission/pending.ts';
import { responseTo, type Verdict } from '../admission/response.ts';
import { type AdmissionRequest, parseReview, type Route } from '../admission/review.ts';
import { withSecondLook } from '../admission/second-look.ts';
import type { AdmissionLookups } from '../admission/subject.ts';
import { LAST_APPLIED } from '../kinds/last-applied.ts';
import type { SecretException } from '../kinds/secret-exception.ts';
import { redactError } from '../logging/redact.ts';
import type { Policy } from '../policy/policy.ts';
import { textAt } from '../text/fields.ts';
import { Problem } from '../text/problem.ts';
import { SECOND } from '../text/time.ts';
import { clip } from '../text/words.ts';
import { plainApplication } from './application.ts';
import { boundedJsonBody, CallerGone } from './body.ts';
import { recordReview, type Reviewed, type ReviewSummary, summaryOfReview, type Telemetry } from './record.ts';
import { BadRequest } from './uploads.ts';
import { WaitingReviews } from './waiting-reviews.ts';

const ROUTES = { validate, mutate };

export interface Webhook extends Telemetry {
  readonly policy: () => Policy;
  readonly isPolicyCurrent?: () => boolean;
  readonly exceptions?: () => Iterable<SecretException>;
  readonly lookups: AdmissionLookups;
  readonly watches?: () => WatchStates;
  /** What a review waits for if the labels of its namespace are not known yet. */
  readonly arrivalOf?: (namespace: string) => Promise<unknown> | undefined;
  readonly clock: () => number;
}

function requestIn(body: unknown): AdmissionRequest {
  try {
    return parseReview(body);
  } catch (error) {
    throw error instanceof Problem ? new BadRequest(400, error.message) : error;
  }
}

function answered(summary: ReviewSummary, verdict: Verdict, started: number, help?: string): Reviewed {
  const response = responseTo(summary.uid, verdict, help);
  const json = JSON.stringify({ apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response });
  const seconds = (performance.now() - started) / SECOND;
  return { summary, findings: verdict.findings, response, json, seconds };
}

/** Apart from `review`, so that what waits has no way to reach the body. */
function answeredLater(
  summary: ReviewSummary,
  verdict: Promise<Verdict>,
  started: number,
  leave: () => void,
  help?: string,
): Promise<Reviewed> {
  return verdict.then((found) => answered(summary, found, started, help)).finally(leave);
}

function review(
  route: Route,
  body: unknown,
  { policy, lookups, watches, clock }: Webhook,
  waiting: WaitingReviews,
): Eventually<Reviewed> {
  const started = performance.now();
  const request = requestIn(body);
  const context = { policy: policy(), lookups, watches, now: clock() };
  const verdict = withSecondLook(ROUTES[route](request, context), context);
  const summary = summaryOfReview(route, request);
  if (!(verdict instanceof Promise)) return answered(summary, verdict, started, context.policy.help);
  const patchLength = route === 'mutate' ? (request.secret?.metadata.annotations.get(LAST_APPLIED)?.length ?? 0) : 0;
  const leave = waiting.enter(clip(request.secret?.metadata.namespace ?? ''), patchLength);
  return answeredLater(summary, verdict, started, leave, context.policy.help);
}

function reviewOnceKnown(route: Route, body: unknown, webhook: Webhook, waiting: WaitingReviews): Eventually<Reviewed> {
  const arrival = webhook.arrivalOf?.(textAt(body, 'request', 'namespace'));
  return arrival ? arrival.then(() => review(route, body, webhook, waiting)) : review(route, body, webhook, waiting);
}

/** Not response.json(), which would add a charset to the type. */
function sendJson(response: Response, status: number, json: string): void {
  response.status(status).setHeader('content-type', 'application/json').end(json);
}

function answerReviews(route: Route, webhook: Webhook, waiting: WaitingReviews): RequestHandler {
  return (request, response) =>
    Promise.resolve(reviewOnceKnown(route, request.body, webhook, waiting))
      .then((reviewed) => {
        sendJson(response, 200, reviewed.json);
        return reviewed;
      })
      // A step of its own, so that all the answers of a turn are out before any is logged.
      .then((reviewed) => recordReview(reviewed, webhook));
}

function refuseWith(status: number): RequestHandler {
  return (_request, _response, next) => next(new BadRequest(status, 'POST an AdmissionReview to /validate or /mutate'));
}

/** Any status but 200 makes the API server follow the entry's failure policy. */
function answerErrors({ log, metrics }: Telemetry): ErrorRequestHandler {
  return (error: unknown, _request, response, _next) => {
    if (error instanceof CallerGone) {
      metrics.dropped.inc({ reason: 'caller-gone' });
    } else if (error instanceof BadRequest) {
      metrics.badRequests.inc({ code: error.status });
      log.warn({ status: error.status, cause: error.message }, 'refused a request');
      sendJson(response, error.status, JSON.stringify({ error: error.message }));
    } else {
      metrics.errors.inc({ stage: 'request' });
      log.error({ error: redactError(error) }, 'failed to answer a request');
      if (!response.headersSent)
        sendJson(response, 500, JSON.stringify({ error: 'internal error; see the secretgate log' }));
    }
  };
}

export function webhookListener(webhook: Webhook): Express {
  const readBody = boundedJsonBody();
  const waiting = new WaitingReviews();
  return plainApplication()
    .post('/validate', readBody, answerReviews('validate', webhook, waiting))
    .post('/mutate', readBody, answerReviews('mutate', webhook, waiting))
    .all(['/validate', '/mutate'], refuseWith(405))
    .use(refuseWith(404))
    .use(answerErrors(webhook));
}
