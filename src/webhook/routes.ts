import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { mutate, validate } from '../admission/admit.ts';
import { responseTo } from '../admission/response.ts';
import { type AdmissionRequest, parseReview, type Route } from '../admission/review.ts';
import type { Lookups } from '../cluster/lookups.ts';
import { redactError } from '../logging/redact.ts';
import type { Policy } from '../policy/policy.ts';
import { Problem } from '../text/problem.ts';
import { BadRequest, bodyReader } from './body.ts';
import { recordReview, type Reviewed, type Telemetry } from './record.ts';
import { listenerFor, send } from './router.ts';

const ROUTES = { validate, mutate };
const JSON_TYPE = 'application/json';

export interface Webhook extends Telemetry {
  readonly policy: () => Policy;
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

async function review(route: Route, body: unknown, { policy, lookups, clock }: Webhook): Promise<Reviewed> {
  const started = performance.now();
  const request = requestIn(body);
  const verdict = await ROUTES[route](request, { policy: policy(), lookups, now: clock() });
  const response = responseTo(request.uid, verdict);
  const json = JSON.stringify({ apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response });
  return { route, request, findings: verdict.findings, response, json, seconds: (performance.now() - started) / 1000 };
}

/** Any status but 200 makes the API server follow the entry's failure policy. */
function refuse(request: IncomingMessage, reply: ServerResponse, error: unknown, { log, metrics }: Telemetry): void {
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
  const route =
    (name: Route) =>
    (request: IncomingMessage, reply: ServerResponse): Promise<void> =>
      read(request, (body) => review(name, body, webhook))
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
