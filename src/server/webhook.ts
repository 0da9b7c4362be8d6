import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { mutate, validate } from '../admission/admit.ts';
import type { Route } from '../admission/canary.ts';
import { responseTo } from '../admission/response.ts';
import { parseReview, type Request } from '../admission/review.ts';
import type { Lookups } from '../admission/subject.ts';
import { redactError, redactRequest } from '../logging/redact.ts';
import type { Policy } from '../policy/policy.ts';
import { Problem } from '../problem.ts';
import { BadRequest, bodyReader } from './body.ts';
import { type Outlets, recordFindings } from './record.ts';
import { listenerFor, send } from './router.ts';

const ROUTES = { validate, mutate };
const JSON_TYPE = 'application/json';

export interface Webhook extends Outlets {
  readonly policy: () => Policy;
  readonly lookups: Lookups;
  readonly clock: () => number;
}

function requestIn(body: unknown): Request {
  try {
    return parseReview(body);
  } catch (error) {
    throw error instanceof Problem ? new BadRequest(400, error.message) : error;
  }
}

async function answer(route: Route, body: unknown, webhook: Webhook): Promise<string> {
  const { log, metrics } = webhook;
  const started = performance.now();
  const request = requestIn(body);
  const verdict = await ROUTES[route](request, {
    policy: webhook.policy(),
    lookups: webhook.lookups,
    now: webhook.clock(),
  });
  const response = responseTo(request.uid, verdict);
  const json = JSON.stringify({ apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response });

  const passed = response.patch === undefined ? 'allowed' : 'patched';
  const result = response.allowed ? passed : 'denied';
  const dry_run = String(request.dryRun);
  metrics.reviews.inc({ route, operation: request.operation, result, dry_run });
  metrics.duration.observe({ route, dry_run }, (performance.now() - started) / 1000);
  recordFindings(request, verdict.findings, webhook);
  if (log.isLevelEnabled('debug')) log.debug({ route, result, request: redactRequest(request) }, 'reviewed');
  return json;
}

/** Any status but 200 makes the API server follow the entry's failure policy. */
function refuse(request: IncomingMessage, reply: ServerResponse, error: unknown, { log, metrics }: Outlets): void {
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
    async (request: IncomingMessage, reply: ServerResponse): Promise<void> =>
      send(reply, 200, JSON_TYPE, await read(request, (body) => answer(name, body, webhook)));
  return listenerFor('post', { '/validate': route('validate'), '/mutate': route('mutate') }, (request, reply, error) =>
    refuse(request, reply, error, webhook),
  );
}
