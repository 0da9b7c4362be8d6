import { once } from 'node:events';
import { connect as connectTcp } from 'node:net';
import { connect } from 'node:tls';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { WRITERS } from '../harness/kubectl.ts';
import { secret } from '../harness/manifests.ts';
import { recorded, reviewOf } from '../harness/reviews.ts';
import { startWebhook } from '../harness/secretgate.ts';

const MIB = 1024 * 1024;
const HOSTILE_PATTERN = `${'*a'.repeat(250)}*b*`;

let webhook;
beforeAll(async () => {
  const allowlist = [{ rules: ['gitops-string-data'], names: [HOSTILE_PATTERN], reason: 'r' }];
  // With this little heap, any unbounded use of memory ends the process.
  webhook = await startWebhook({ policy: { allowlist }, launcher: [process.execPath, '--max-old-space-size=128'] });
});
afterAll(() => webhook.stop());
afterEach(async () => {
  expect((await webhook.post('/validate', recorded('argocd-data'), { agent: false })).body.response.allowed).toBe(true);
});

/** A connection that has sent the given text. `closed` resolves to all that came back. */
async function raw(text) {
  const socket = connect({ host: '127.0.0.1', port: webhook.port, ca: webhook.tls.ca }).on('error', () => {});
  await once(socket, 'secureConnect');
  socket.received = '';
  socket.on('data', (chunk) => (socket.received += chunk)).write(text);
  socket.ended = new Promise((resolve) => socket.on('close', () => resolve(socket.received)));
  return socket;
}
const head = (length) => `POST /validate HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\n${length}\r\n\r\n`;
const withKeys = (amount, letter) =>
  secret('a', 'b', { stringData: Object.fromEntries(Array.from({ length: amount }, (_, key) => [`k${key}`, letter])) });

test('a body announced as over 7 MiB is refused before it is sent', async () => {
  const socket = await raw(head(`Content-Length: ${7 * MIB + 1}`));
  await expect.poll(() => socket.received).toMatch(/^HTTP\/1.1 413[^]*limit of 7 MiB/);
  socket.destroy();
});

test('so is one that grows past that unannounced, while one just under it is judged', async () => {
  const socket = await raw(`${head('Transfer-Encoding: chunked')}${(8 * MIB).toString(16)}\r\n${' '.repeat(8 * MIB)}`);
  await expect.poll(() => socket.received).toMatch(/^HTTP\/1.1 413/);
  socket.destroy();
  expect((await webhook.post('/validate', JSON.stringify(recorded('argocd-data')).padEnd(7 * MIB))).status).toBe(200);
});

test.each([
  ['brackets', '['.repeat(7 * MIB), 413],
  ['empty objects', `[${'{},'.repeat(2 * MIB)}{}]`, 413],
  ['empty objects, just within the limit', `[${'{},'.repeat(240_000)}{}]`, 400],
  ['escapes', `"${'\\"'.repeat(3 * MIB)}`, 400],
  [
    'malformed list items',
    JSON.stringify(recorded('argocd-data', ({ userInfo }) => (userInfo.groups = Array(480_000).fill(0)))),
    400,
  ],
  [
    'managedFields entries',
    JSON.stringify(recorded('argocd-data', ({ object }) => (object.metadata.managedFields = Array(240_000).fill({})))),
    400,
  ],
])('eight bodies at once full of %s', async (_, body, status) => {
  const answers = await Promise.all(Array.from({ length: 8 }, () => webhook.post('/validate', body)));
  expect(answers.map((answer) => answer.status)).toEqual(Array(8).fill(status));
});

test('100,000 keys get a short denial and a short log line', async () => {
  const { text } = await webhook.post(
    '/validate',
    reviewOf({ ...WRITERS.argo, object: withKeys(100_000, 'a'), old: withKeys(100_000, 'b') }),
  );
  expect([text.includes('and 99995 more'), text.length < 2000]).toEqual([true, true]);
  await expect.poll(() => webhook.stdout).toContain('and 99995 more');
  expect(Math.max(...webhook.stdout.split('\n').map((line) => line.length))).toBeLessThan(2000);
});

test('a hostile pattern meets a hostile name, and hostile values meet the placeholder patterns', async () => {
  const stringData = Object.fromEntries(
    ['<path:', 'ENC[AES256_GCM,', '${a:', 'ref+a', '<a '].map((text, key) => [key, text.repeat(200_000 / text.length)]),
  );
  const { body } = await webhook.post(
    '/validate',
    reviewOf({ ...WRITERS.argo, object: secret('a', 'a'.repeat(100_000), { stringData }) }),
  );
  expect(body.response.status.code).toBe(403);
});

test('connections dropped in mid-body, large or small, give up their turn', async () => {
  for (let round = 0; round < 5; round++) {
    const sockets = await Promise.all(
      [100, ...Array(12).fill(MIB)].map((length) => raw(`${head(`Content-Length: ${length}`)}{"a":`)),
    );
    for (const socket of sockets) socket.destroy();
  }
  expect((await webhook.post('/validate', JSON.stringify(recorded('argocd-data')).padEnd(MIB))).status).toBe(200);
});

test('stalled handshakes, headers and bodies are cut off, and hold up no ordinary review meanwhile', async () => {
  const silent = connectTcp(webhook.port, '127.0.0.1').resume();
  const silenceEnded = once(silent, 'close');
  const stalled = await Promise.all(
    [
      '',
      'POST /validate HTTP/1.1\r\n',
      ...[100, ...Array(6).fill(MIB)].map((length) => `${head(`Content-Length: ${length}`)}{`),
    ].map(raw),
  );
  const trickle = setInterval(() => stalled[2].write(' '), 500);
  expect((await webhook.post('/validate', recorded('argocd-data'))).status).toBe(200);
  expect(stalled.filter(({ destroyed }) => destroyed)).toEqual([]);
  await Promise.all([silenceEnded, ...stalled.map(({ ended }) => ended)]).finally(() => clearInterval(trickle));
});

test('a stalled standard output costs log lines, not answers, and does not block the exit', async () => {
  const own = await startWebhook();
  own.child.stdout.pause();
  const keys = Object.fromEntries(Array.from({ length: 50 }, (_, key) => [String(key).padEnd(250, 'k'), 'x']));
  const review = reviewOf({ ...WRITERS.argo, object: secret('a', 'b', { stringData: keys }) });
  for (let index = 0; index < 400; index++) expect((await own.post('/validate', review)).status).toBe(200);
  expect(await own.metric('log_lines_dropped_total')).toBeGreaterThan(0);
  own.child.kill('SIGINT');
  expect(await once(own.child, 'exit')).toEqual([0, null]);
  await own.stop();
});

test('a closed standard output does not end it either', async () => {
  const own = await startWebhook();
  own.child.stdout.destroy();
  for (let index = 0; index < 20; index++)
    expect((await own.post('/validate', recorded('argocd-data'))).status).toBe(200);
  await own.stop();
});
