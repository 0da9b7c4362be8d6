import { afterEach, expect, test } from 'vitest';
import { fakeServer, request } from '../harness/http.ts';
import { freePort, start, until } from '../harness/processes.ts';
import { recorded } from '../harness/reviews.ts';
import { BINARY, kubeconfigFor, startWebhook } from '../harness/secretgate.ts';

let webhook;
afterEach(() => webhook.stop());

test('after SIGTERM it is not ready, still answers, closes each connection, and then exits cleanly', async () => {
  webhook = await startWebhook({ args: ['--shutdown-delay=1h'] });
  expect((await webhook.post('/validate', recorded('argocd-data'))).headers['keep-alive']).toBe('timeout=120');
  webhook.child.kill('SIGTERM');
  await expect.poll(async () => (await webhook.get('/readyz')).status).toBe(503);
  expect(await webhook.post('/validate', recorded('argocd-data'))).toMatchObject({
    status: 200,
    headers: { connection: 'close' },
  });
  expect((await webhook.get('/healthz')).status).toBe(200);
  expect(await webhook.stop('SIGINT')).toBe(0);
});

test('without a certificate it is alive and not ready, and says why', async () => {
  const [api, port] = [await fakeServer(() => ({ status: 403 })), await freePort()];
  const flags = [
    '--port=0',
    `--metrics-port=${port}`,
    '--tls-secret=gate/gate-tls',
    '--kubeconfig',
    kubeconfigFor(api.url),
  ];
  webhook = start(process.execPath, [BINARY, 'serve', ...flags]);
  await until('the log line', () =>
    webhook.stdout.includes('cannot read Secret gate/gate-tls: the API server answered 403'),
  );
  expect((await request(`http://127.0.0.1:${port}/healthz`)).status).toBe(200);
  expect(await request(`http://127.0.0.1:${port}/readyz`)).toMatchObject({
    status: 503,
    text: 'waiting for a certificate\n',
  });
  api.stop();
});
