import { once } from 'node:events';
import { Agent } from 'node:https';
import { connect as connectTcp } from 'node:net';
import { connect } from 'node:tls';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { fakeServer } from '../harness/http.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { fluxLabels, secret } from '../harness/manifests.ts';
import { until } from '../harness/processes.ts';
import { recorded, reviewOf, webhookApp } from '../harness/reviews.ts';
import { CHART_NODE, kubeconfigFor, startWebhook } from '../harness/secretgate.ts';

const MIB = 1024 * 1024;
let api, webhook, sockets;

beforeEach(async () => {
  sockets = [];
  api = await fakeServer(({ method }) => (method === 'GET' ? new Promise(() => {}) : {}));
  webhook = await startWebhook({ launcher: CHART_NODE, kubeconfig: kubeconfigFor(api.url) });
});
afterEach(async () => {
  for (const socket of sockets) socket.destroy();
  expect((await post(recorded('argocd-data'))).status).toBe(200);
  await webhook.stop();
  api.stop();
});

const post = (body) => webhook.post('/validate', body, { agent: false });
const times = (amount, make) => Promise.all(Array.from({ length: amount }, (_, index) => make(index)));
const keys = (amount) => Object.fromEntries(Array.from({ length: amount }, (_, key) => [`key-${key}`, 'value']));
const fromFlux = (name, data) =>
  Buffer.from(
    JSON.stringify(
      reviewOf({ ...WRITERS.flux, object: secret('shop', 'db', { data, labels: fluxLabels('shop', name) }) }),
    ),
  );
const hasLookedUp = (name) => api.requests.some(({ url }) => url.pathname.endsWith(`/kustomizations/${name}`));
const padded = (bytes) => Buffer.from(JSON.stringify(recorded('argocd-data')).padEnd(bytes));

/** A connection that has sent the start of a request. */
async function upload(length, sent) {
  const socket = connect({ host: '127.0.0.1', port: webhook.port, ca: webhook.tls.ca }).on('error', () => {});
  sockets.push(socket);
  await once(socket, 'secureConnect');
  socket.received = '';
  socket.on('data', (chunk) => (socket.received += chunk));
  socket.write(
    `POST /validate HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\nContent-Length: ${length}\r\n\r\n`,
  );
  socket.sent = new Promise((resolve) => socket.write(sent, resolve));
  return socket;
}

test('500 reviews of 2,400 keys at once are all answered, while their lookup hangs', async () => {
  const body = fromFlux('apps', keys(2400));
  expect(new Set(await times(500, async () => (await post(body)).status))).toEqual(new Set([200]));
});

test('reviews of 6.5 MB that wait for a Kustomization fit in the heap', async () => {
  const data = keys(280_000);
  const answers = [];
  // Each starts as the one before it begins to wait, so that on a slow machine no upload runs out of time.
  for (const name of ['a', 'b', 'c', 'd']) {
    let isAnswered = false;
    answers.push(post(fromFlux(name, data)).finally(() => (isAnswered = true)));
    // A busy machine can let a lookup's deadline pass before the request has left.
    await until('the lookup', () => hasLookedUp(name) || isAnswered);
  }
  expect(api.requests.filter(({ url }) => url.pathname.includes('/kustomizations/'))).not.toEqual([]);
  expect((await Promise.all(answers)).map(({ status }) => status)).toEqual([200, 200, 200, 200]);
});

test('a large review is answered while others wait for their lookups', async () => {
  // In this process, since the real lookups give up after a while, and would so let a blocked review through.
  const lookups = [];
  const app = webhookApp({}, { decryption: () => new Promise((resolve) => lookups.push(resolve)) });
  const statuses = { waiting: [], large: [] };
  const send = (group, body) => app.post('/validate', String(body)).then(({ status }) => statuses[group].push(status));

  const waiting = times(8, (index) => send('waiting', fromFlux(`apps-${index}`, { a: 'x'.repeat(100_000) })));
  await expect.poll(() => lookups).toHaveLength(8);
  send('large', padded(100_000));
  await expect.poll(() => statuses).toEqual({ waiting: [], large: [200] });

  for (const answer of lookups) answer('unreadable');
  await waiting;
  expect(statuses.waiting).toEqual(Array(8).fill(200));
});

test('a large review is answered while uploads that have sent little stay stalled', async () => {
  const stalled = await times(8, () => upload(7 * MIB, ' '.repeat(100_000)));
  expect((await post(padded(3 * MIB))).status).toBe(200);
  expect(stalled.map(({ received }) => received).join('')).toBe('');
});

test('stalled uploads that fill the memory are cut off for a review that needs the room', async () => {
  const stalled = await times(8, () => upload(7 * MIB, Buffer.alloc(6 * MIB, ' ')));
  expect((await post(padded(3 * MIB))).status).toBe(200);
  await expect.poll(() => stalled.map(({ received }) => received).join()).toContain('the upload stalled');
});

test('past the bound, reviews are refused with a 429 and the rest are answered', async () => {
  const crowd = await times(60, () => upload(7 * MIB, ''));
  const body = padded(7 * MIB);
  for (const socket of crowd) socket.write(body);
  await until('all answers', () => crowd.every(({ received }) => received !== ''));
  // One process cannot keep sixty uploads going at once, so some may also be cut off as stalled.
  const statuses = crowd.map(({ received }) => received.slice(9, 12)).filter((status) => status !== '408');
  expect(new Set(statuses)).toEqual(new Set(['200', '429']));
});

test('reviews whose callers have gone are dropped, not judged', async () => {
  const body = Buffer.from(
    JSON.stringify(reviewOf({ ...WRITERS.argo, object: secret('shop', 'db', { data: keys(1500) }) })),
  );
  const callers = await times(56, () => upload(body.length, body.subarray(0, -1)));
  await Promise.all(callers.map(({ sent }) => sent));
  webhook.child.kill('SIGSTOP');
  await Promise.all(callers.map((socket) => new Promise((resolve) => socket.end(body.subarray(-1), resolve))));
  webhook.child.kill('SIGCONT');
  await expect.poll(() => webhook.metric('dropped_total', 'caller-gone')).toBe(56);
  expect(await webhook.metric('admission_reviews_total')).toBe(0);
});

test('idle connections past the limit make room, the API server keeps its own, and the log says so', async () => {
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  await webhook.post('/validate', recorded('argocd-data'), { agent });
  const [kept] = Object.values(agent.freeSockets).flat();
  for (let index = 0; index < 1100; index++) {
    sockets.push(connectTcp(webhook.port, '127.0.0.1').on('error', () => {}));
    await once(sockets.at(-1), 'connect');
  }
  expect((await post(recorded('argocd-data'))).status).toBe(200);
  await expect.poll(() => webhook.stdout).toContain('too many connections');
  expect(kept.destroyed).toBe(false);
  agent.destroy();
});
