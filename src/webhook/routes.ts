import type { ErrorRequestHandler, Express, RequestHandler, Response } from 'express';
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
import { SECOND } from '../text/time.ts';
import { plainApplication } from './application.ts';
import { boundedJsonBody, CallerGone } from './body.ts';
import { recordReview, type Reviewed, type ReviewSummary, summaryOfReview, type Telemetry } from './record.ts';
import { BadRequest, overloaded } from './uploads.ts';

const ROUTES = { validate, mutate };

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

/** The reviews that wait for a lookup. Each holds its findings and at most a patch, for as long as that takes. */
interface Waiting {
  reviews: number;
  patchLength: number;
}

const MAX_WAITING: Readonly<Waiting> = { reviews: 2000, patchLength: 16 * 1024 * 1024 };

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
  waiting: Waiting,
  patchLength: number,
  help?: string,
): Promise<Reviewed> {
  if (waiting.reviews >= MAX_WAITING.reviews || waiting.patchLength > MAX_WAITING.patchLength) throw overloaded();
  waiting.reviews++;
  waiting.patchLength += patchLength;
  return verdict
    .then((found) => answered(summary, found, started, help))
    .finally(() => {
      waiting.reviews--;
      waiting.patchLength -= patchLength;
    });
}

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

/** Not response.json(), which would add a charset to the type. */
function sendJson(response: Response, status: number, json: string): void {
  response.status(status).setHeader('content-type', 'application/json').end(json);
}

function answerReviews(route: Route, webhook: Webhook, waiting: Waiting): RequestHandler {
  return (request, response) =>
    Promise.resolve(review(route, request.body, webhook, waiting))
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
  const waiting: Waiting = { reviews: 0, patchLength: 0 };
  return plainApplication()
    .post('/validate', readBody, answerReviews('validate', webhook, waiting))
    .post('/mutate', readBody, answerReviews('mutate', webhook, waiting))
    .all(['/validate', '/mutate'], refuseWith(405))
    .use(refuseWith(404))
    .use(answerErrors(webhook));
}
