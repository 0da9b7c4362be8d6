import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startControlPlane } from '../harness/control-plane.ts';
import { flagsOf, WRITERS } from '../harness/kubectl.ts';
import { CANARY, LAST_APPLIED, leaksIn, secret, token } from '../harness/manifests.ts';
import { scratchFile, until } from '../harness/processes.ts';
import { registerWebhook } from '../harness/register.ts';
import { startWebhook } from '../harness/secretgate.ts';
import { onCluster } from '../harness/suite.ts';
import { TABLE_POLICY, verdictOf, verdictTable } from './verdict-table.ts';
import { readFileSync } from 'node:fs';

const { argo, person } = WRITERS;
const stringData = { password: CANARY };

onCluster('the webhook, sent every write by a real API server', () => {
  let cluster, webhook, auditLog;
  beforeAll(async () => {
    auditLog = scratchFile('');
    const rules = [{ level: 'Metadata', resources: [{ group: '', resources: ['secrets'] }] }];
    const apiServerFlags = {
      'audit-log-path': auditLog,
      'audit-policy-file': scratchFile({ apiVersion: 'audit.k8s.io/v1', kind: 'Policy', rules }),
    };
    cluster = await startControlPlane({ controllers: true, apiServerFlags });
    const policy = { ...TABLE_POLICY, namespaceModes: [{ namespaces: ['sandbox-*'], mode: 'warn' }] };
    webhook = await startWebhook({ policy, kubeconfig: cluster.kubeconfig, args: ['--log-level', 'trace'] });
    await registerWebhook(cluster, webhook);
  });
  afterAll(() => Promise.all([webhook?.stop(), cluster?.stop()]));

  const eventsIn = async (ns) => (await cluster.api('GET', `/api/v1/namespaces/${ns}/events`)).body.items;

  verdictTable(() => cluster);

  test('a create leaves no trace of stringData, so only gitops-inline-data sees it', async () => {
    const result = await cluster.kubectl(['create', ...flagsOf(argo)], secret('default', 'traceless', { stringData }));
    expect(verdictOf(result)).toBe('allow gitops-inline-data');
  });

  test('kubectl itself prints the values of a denied client-side update', async () => {
    await cluster.apply(argo, secret('default', 'printed', { data: { password: 'first' } }));
    const { stderr } = await cluster.apply(argo, secret('default', 'printed', { stringData }));
    const [patch, denial] = stderr.split('denied the request');
    expect(patch).toContain(CANARY);
    expect(leaksIn(denial)).toEqual([]);
  });

  describe('in warn mode', () => {
    test('denies and mutates nothing, and says what it would deny', async () => {
      const ns = await cluster.namespace('sandbox-a');
      const result = await cluster.apply(argo, secret(ns, 'db', { stringData }));
      expect(result.status).toBe(0);
      expect(result.stderr).toContain('Warning: [gitops-string-data] would be denied: Secret "db"');
      expect((await cluster.get('secret', ns, 'db')).metadata.annotations[LAST_APPLIED]).toContain(CANARY);
      expect(verdictOf(await cluster.apply(person, token(ns, 'robot')))).toBe('allow legacy-token');
    });
  });

  test('a finding is one Event however often it recurs, and none after a dry run', async () => {
    const ns = await cluster.namespace();
    await cluster.apply(argo, secret(ns, 'dry', { stringData }), '--dry-run=server');
    await cluster.apply(person, secret(ns, 'dry', { immutable: true }), '--dry-run=server');
    for (let times = 0; times < 3; times++) await cluster.apply(argo, secret(ns, 'db', { stringData }));
    await cluster.apply(argo, secret(ns, 'repo-a', { stringData: { url: 'x' } }));
    // Events go out in order, so all the others have been sent once the last has.
    await until('the last Event', async () =>
      (await eventsIn(ns)).some(({ reason }) => reason === 'SecretAllowlisted'),
    );
    const events = (await eventsIn(ns)).map(
      ({ involvedObject, type, reason }) => `${involvedObject.name} ${type} ${reason}`,
    );
    expect(events.sort()).toEqual(['db Warning SecretDenied', 'repo-a Normal SecretAllowlisted']);
    expect(await cluster.get('secret', ns, 'dry')).toBeUndefined();
    expect((await cluster.kubectl(['events', '-n', ns, '--for', 'secret/repo-a'])).stdout).toContain(
      'Allowlisted: Repository addresses',
    );
  });

  test("a finding reaches the API server's audit log", async () => {
    await cluster.apply(argo, secret('default', 'audited', { stringData }));
    await expect
      .poll(() => readFileSync(auditLog, 'utf8'))
      .toMatch(/"name":"audited".*\/gitops-string-data":"deny: Argo CD sets key/);
  });

  test('none of the values above reached the log, the metrics, an Event, the audit log or the API server log', async () => {
    const events = (await cluster.api('GET', '/api/v1/events')).text;
    expect(webhook.stdout).toContain('"keys":["password"]');
    for (const output of [
      webhook.output,
      (await webhook.get('/metrics')).text,
      events,
      readFileSync(auditLog, 'utf8'),
      cluster.apiServerLog(),
    ]) {
      expect(output).not.toBe('');
      expect(leaksIn(output)).toEqual([]);
    }
  });
});
