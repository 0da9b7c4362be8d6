import type { RequestListener } from 'node:http';
import { lapseOf } from '../policy/allowlist.ts';
import { standingOf } from '../policy/exceptions.ts';
import { listenerFor, send } from './router.ts';
import type { Webhook } from './routes.ts';

const TEXT = 'text/plain';

/** Probes and metrics. They have a port of their own, so that they need no client certificate. */
export function healthListener(
  { metrics, policy, exceptions, clock }: Webhook,
  notReady: () => string | undefined,
): RequestListener {
  function scrape(): Promise<string> {
    const { mode, digest, entries, delegation } = policy();
    const now = clock();
    const active = [...(exceptions?.() ?? [])].filter((one) => standingOf(one, delegation, now).state === 'Active');
    metrics.policy.reset();
    metrics.policy.set({ mode, sha256: digest }, 1);
    metrics.nextExpiry.set(
      [...entries, ...active]
        .map(lapseOf)
        .reduce((next, lapse) => (lapse > now ? Math.min(next, lapse) : next), Infinity) / 1000,
    );
    metrics.memory.set(process.memoryUsage.rss());
    return metrics.registry.metrics();
  }

  return listenerFor(
    'get',
    {
      '/healthz': (_, response) => send(response, 200, TEXT, 'ok\n'),
      '/readyz': (_, response) => {
        const why = notReady();
        send(response, why === undefined ? 200 : 503, TEXT, `${why ?? 'ok'}\n`);
      },
      '/metrics': async (_, response) => send(response, 200, metrics.registry.contentType, await scrape()),
    },
    (_, response, error) => send(response, error ? 500 : 404, TEXT, 'GET /healthz, /readyz or /metrics\n'),
  );
}
