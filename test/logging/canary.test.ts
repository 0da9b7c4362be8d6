import { expect, test, vi } from 'vitest';
import { fakeServer } from '../harness/http.ts';
import { CANARY, LAST_APPLIED, leaksIn, secret } from '../harness/manifests.ts';
import { scratchFile, until } from '../harness/processes.ts';
import { recorded, webhookApp } from '../harness/reviews.ts';
import { kubeconfigFor, startWebhook } from '../harness/secretgate.ts';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const redactor = vi.hoisted(() => ({ bypassed: false }));
vi.mock('../../src/logging/redact.ts', async (original) => {
  const real = await original();
  return { ...real, redactRequest: (request) => (redactor.bypassed ? request : real.redactRequest(request)) };
});

/** Every recorded review, with the canary in each place where a value can hide. */
const loaded = () =>
  readdirSync('test/fixtures').map((file) =>
    recorded(file.replace('.json', ''), (request) => {
      request.userInfo.extra = { credential: [CANARY] };
      for (const object of [request.object, request.oldObject].filter(Boolean)) {
        const { metadata } = object;
        const value = object === request.object ? CANARY : `${CANARY}-old`;
        object.data = { password: btoa(value), raw: value };
        metadata.labels = { ...metadata.labels, note: CANARY, 'secretgate/protected': 'true' };
        metadata.annotations = {
          note: btoa(CANARY),
          'kapp.k14s.io/original': CANARY,
          'kubernetes.io/service-account.name': CANARY,
          'argocd.argoproj.io/tracking-id': CANARY,
          [LAST_APPLIED]: JSON.stringify(
            secret(metadata.namespace, metadata.name, { stringData: { password: CANARY } }),
          ),
        };
      }
    }),
  );

async function logOfReviews() {
  const app = webhookApp();
  for (const review of loaded()) await app.answer('/validate', review);
  return app.lines.join();
}

test('the canary is found in the log as soon as the redactor is bypassed', async () => {
  expect(leaksIn(await logOfReviews())).toEqual([]);
  redactor.bypassed = true;
  expect(leaksIn(await logOfReviews())).not.toEqual([]);
});

test.each(['enforce', 'warn'])('in %s mode no log line, response, Event or metric holds the canary', async (mode) => {
  const api = await fakeServer(() => ({ status: 500, body: { kind: 'Status', message: CANARY, reason: CANARY } }));
  const webhook = await startWebhook({
    policy: { mode, exceptions: { delegated: { namespaces: ['*'], rules: ['gitops-string-data'] } } },
    kubeconfig: kubeconfigFor(api.url),
    args: ['--log-level', 'trace', '--policy-config-map', 'secretgate/secretgate'],
  });
  const outputs = [];
  for (const route of ['/validate', '/mutate']) {
    for (const review of loaded()) {
      const { text, body } = await webhook.post(route, review);
      outputs.push(
        text,
        atob(body.response.patch ?? ''),
        (await webhook.post(route, JSON.stringify(review).slice(0, -9))).text,
      );
    }
    outputs.push((await webhook.post(`/${CANARY}?${CANARY}`, {}, { headers: { authorization: CANARY } })).text);
  }
  writeFileSync(join(webhook.folder, 'policy.yaml'), `mode: "${CANARY}`);
  writeFileSync(join(webhook.folder, 'tls.key'), CANARY);
  for (const words of [
    'cannot create an Event',
    'cannot read an object',
    'cannot watch SecretExceptions',
    "cannot watch the policy's ConfigMap",
    'policy file is broken',
    'cannot load the certificate',
  ]) {
    await until(words, () => webhook.stdout.includes(words));
  }
  outputs.push((await webhook.get('/metrics')).text, JSON.stringify(api.requests));
  await webhook.stop('SIGINT');
  api.stop();
  expect(leaksIn([...outputs, webhook.output].join())).toEqual([]);
});

test.each([
  ['exception', `throw Object.assign(new Error('${CANARY}'), { body: '${CANARY}' })`],
  ['rejection', `Promise.reject('${CANARY}')`],
  ['parser error', `JSON.parse('${CANARY}')`],
])('an uncaught %s is logged without its text', async (_, statement) => {
  const fault = scratchFile(`process.on('SIGUSR2', () => { ${statement} });`, 'fault.cjs');
  const webhook = await startWebhook({ launcher: [process.execPath, '--require', fault] });
  expect(await webhook.stop('SIGUSR2')).toBe(2);
  expect(webhook.logs().at(-1)).toMatchObject({ level: 'fatal', msg: 'uncaught exception' });
  expect(leaksIn(webhook.output)).toEqual([]);
});
