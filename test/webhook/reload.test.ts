import { renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from 'vitest';
import { DAY, MINUTE, SECOND } from '../../src/text/time.ts';
import { scratch, scratchFile } from '../harness/processes.ts';
import { recorded } from '../harness/reviews.ts';
import { certificate, CHART_NODE, secretgate, startWebhook } from '../harness/secretgate.ts';

let webhook;
afterEach(() => webhook?.stop());

const allows = async (options) =>
  (await webhook.post('/validate', recorded('person-legacy-token'), options)).body.response.allowed;

test('a policy swapped as a ConfigMap is takes effect, and a broken one leaves the last good one in force', async () => {
  const folder = scratch({
    'a/policy.yaml': 'mode: enforce',
    'b/policy.yaml': 'mode: warn',
    'c/policy.yaml': 'mdoe: enforce',
  });
  const swapTo = (version) => {
    symlinkSync(version, join(folder, '..next'));
    renameSync(join(folder, '..next'), join(folder, '..data'));
  };
  swapTo('a');
  symlinkSync('..data/policy.yaml', join(folder, 'policy.yaml'));
  webhook = await startWebhook({ policyFile: join(folder, 'policy.yaml') });
  expect(await allows()).toBe(false);

  swapTo('b');
  await expect.poll(allows).toBe(true);
  swapTo('c');
  await expect.poll(() => webhook.metric('policy_last_reload_successful')).toBe(0);
  await expect.poll(() => webhook.stdout).toContain('mdoe is an unknown key');
  rmSync(join(folder, 'c/policy.yaml'));
  await expect.poll(() => webhook.metric('policy_reloads_total', 'failure')).toBe(2);
  expect(await allows()).toBe(true);

  swapTo('a');
  await expect.poll(allows).toBe(false);
  expect(await webhook.metric('policy_last_reload_successful')).toBe(1);
});

test('a broken policy is refused at the start', async () => {
  const { status, stderr } = await secretgate(
    ['serve', '--port=0', '--metrics-port=0', '--policy', scratchFile('mode: wran')],
    { cwd: scratch() },
  );
  expect(status).toBe(2);
  expect(stderr).toContain('did you mean "warn"?');
});

test('the next expiry is a metric', async () => {
  const allowlist = ['2001-01-01', '2099-06-30', '2098-06-30'].map((expires) => ({
    rules: ['legacy-token'],
    names: ['a'],
    reason: 'r',
    expires,
  }));
  webhook = await startWebhook({ policy: { allowlist } });
  expect(await webhook.metric('allowlist_next_expiry_timestamp_seconds')).toBe(Date.parse('2098-07-01') / 1000);
});

test('a new pair is served without a restart, and a broken or expired one is not', async () => {
  webhook = await startWebhook();
  const install = ({ cert, key }) => {
    writeFileSync(join(webhook.folder, 'tls.crt'), cert);
    writeFileSync(join(webhook.folder, 'tls.key'), key);
  };
  const now = Math.floor(Date.now() / 1000) * 1000;
  const next = await certificate(undefined, { now, lifetime: 10 * DAY });
  install(next);
  await expect.poll(() => webhook.metric('certificate_expiry_timestamp_seconds')).toBe((now + 10 * DAY) / 1000);

  install({ cert: next.cert, key: webhook.tls.key });
  await expect.poll(() => webhook.metric('certificate_reloads_total', 'failure')).toBe(1);
  install(await certificate(undefined, { now: now - 100 * DAY }));
  await expect.poll(() => webhook.metric('certificate_reloads_total', 'failure')).toBe(2);
  expect(await allows({ ca: next.ca, agent: false })).toBe(false);
  expect((await webhook.get('/readyz')).status).toBe(200);
});

test('a pair that is not valid yet waits until it is, and alone it is not ready', async () => {
  webhook = await startWebhook();
  // Certificates start five minutes before they are issued.
  const next = await certificate(undefined, { now: Date.now() + 5 * MINUTE + 8 * SECOND });
  writeFileSync(join(webhook.folder, 'tls.crt'), next.cert);
  writeFileSync(join(webhook.folder, 'tls.key'), next.key);
  await expect.poll(() => allows({ ca: next.ca, agent: false }).catch(() => 'untrusted')).toBe(false);
  await webhook.stop();

  const never = await certificate(undefined, { now: Date.now() + DAY });
  webhook = await startWebhook({ args: ['--tls-cert', scratchFile(never.cert), '--tls-key', scratchFile(never.key)] });
  expect(await webhook.get('/readyz')).toMatchObject({ status: 503, text: expect.stringContaining('not valid yet') });
});

test('a pair from a clock that is ahead does not replace a good one', async () => {
  webhook = await startWebhook();
  const { cert, key } = await certificate(undefined, { now: Date.now() + DAY });
  writeFileSync(join(webhook.folder, 'tls.crt'), cert);
  writeFileSync(join(webhook.folder, 'tls.key'), key);
  await expect.poll(() => webhook.stdout).toContain('is not valid yet');
  expect([await allows({ agent: false }), (await webhook.get('/readyz')).status]).toEqual([false, 200]);
});

test("with the chart's heap, huge policies are loaded or refused, and never end it", async () => {
  webhook = await startWebhook({ launcher: CHART_NODE });
  const file = join(webhook.folder, 'policy.yaml');
  const entries = Array.from(
    { length: 42_000 },
    (_, n) => `- {rules: [legacy-token], namespaces: [team-${n}], names: [a-${n}-*], reason: Known}`,
  );
  const valid = `mode: warn\nallowlist:\n${entries.join('\n')}`;
  expect(valid.length).toBeGreaterThan(3_500_000);
  const policies = [
    [`allowlist: [${'{},'.repeat(300_000)}]`, 'failure', 1, false],
    [`presets: [${'a,'.repeat(2_000_000)}]`, 'failure', 2, false],
    [valid, 'success', 1, true],
    [valid.replace('warn', 'enforce'), 'success', 2, false],
  ];
  for (const [text, result, count, allowed] of policies) {
    writeFileSync(file, text);
    await expect.poll(() => webhook.metric('policy_reloads_total', result)).toBe(count);
    expect(await allows({ agent: false })).toBe(allowed);
  }
});
