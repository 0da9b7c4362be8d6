import type { ErrorRequestHandler, Express, Response } from 'express';
import { redactError } from '../logging/redact.ts';
import { lapseOf } from '../policy/allowlist.ts';
import { standingOf } from '../policy/exceptions.ts';
import { SECOND } from '../text/time.ts';
import { plainApplication } from './application.ts';
import type { Webhook } from './routes.ts';

/** When the next allowlist entry or exception lapses. Infinity if none will. */
function nextLapse({ policy, exceptions, clock }: Webhook): number {
  const { entries, delegation } = policy();
  const now = clock();
  const active = [...(exceptions?.() ?? [])].filter((one) => standingOf(one, delegation, now).state === 'Active');
  let next = Infinity;
  for (const lapse of [...entries, ...active].map(lapseOf)) if (lapse > now) next = Math.min(next, lapse);
  return next;
}

function scrape(webhook: Webhook): Promise<string> {
  const { metrics } = webhook;
  const { mode, digest } = webhook.policy();
  metrics.policy.reset();
  metrics.policy.set({ mode, sha256: digest }, 1);
  metrics.policyCurrent.set(webhook.isPolicyCurrent?.() === false ? 0 : 1);
  metrics.watchUp.reset();
  for (const [resource, state] of Object.entries(webhook.watches?.() ?? {}))
    metrics.watchUp.set({ resource }, state === 'following' || state === 'not served' ? 1 : 0);
  metrics.nextExpiry.set(nextLapse(webhook) / SECOND);
  metrics.memory.set(process.memoryUsage.rss());
  return metrics.registry.metrics();
}

function sendLine(response: Response, status: number, line: string): void {
  response.status(status).type('text').send(`${line}\n`);
}

/** Probes and metrics. They have a port of their own, so that they need no client certificate. */
export function healthListener(webhook: Webhook, whyNotReady: () => string | undefined): Express {
  const answerErrors: ErrorRequestHandler = (error: unknown, _request, response, _next) => {
    webhook.log.error({ error: redactError(error) }, 'failed to answer a probe or a scrape');
    sendLine(response, 500, 'internal error; see the secretgate log');
  };
  return plainApplication()
    .get('/healthz', (_request, response) => sendLine(response, 200, 'ok'))
    .get('/readyz', (_request, response) => {
      const why = whyNotReady();
      sendLine(response, why === undefined ? 200 : 503, why ?? 'ok');
    })
    .get('/metrics', async (_request, response) => {
      response.setHeader('content-type', webhook.metrics.registry.contentType).end(await scrape(webhook));
    })
    .use((_request, response) => sendLine(response, 404, 'GET /healthz, /readyz or /metrics'))
    .use(answerErrors);
}
