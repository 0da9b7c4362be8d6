import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startControlPlane } from '../harness/control-plane.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { CANARY, encoded, leaksIn, objectOf, ownerReference, secret } from '../harness/manifests.ts';
import { followPage } from '../harness/manual.ts';
import { must, scratch, scratchFile, until } from '../harness/processes.ts';
import { installRelease } from '../harness/release.ts';
import { secretgate } from '../harness/secretgate.ts';
import { onCluster } from '../harness/suite.ts';
import { verdictOf } from './verdict-table.ts';

const data = { password: CANARY };
const PROTECTED = { 'secretgate/protected': 'true' };

onCluster('deletion, with the real garbage collector', () => {
  let cluster, release, replica;
  beforeAll(async () => {
    cluster = await startControlPlane();
    await cluster.define('SealedSecret', 'bitnami.com', ['v1alpha1']);
    await cluster.define('ExternalSecret', 'external-secrets.io', ['v1']);
    cluster.startControllers();
  });
  afterAll(() => Promise.all([release?.stopAll(), cluster?.stop()]));

  const kubectl = (line) => cluster.kubectl(line.split(' '));
  const stored = (ns, name = 'db') => cluster.get('secret', ns, name);
  const adopt = (ns, owner) =>
    cluster.kubectl([
      'patch',
      'secret',
      'db',
      '-n',
      ns,
      '--type=merge',
      '-p',
      JSON.stringify({ metadata: { ownerReferences: [owner] } }),
    ]);
  const events = async (ns) => (await cluster.api('GET', `/api/v1/namespaces/${ns}/events`)).text;

  async function owner(ns, apiVersion, kind, metadata) {
    await cluster.put(objectOf(apiVersion, kind, ns, 'db', { metadata }));
    return ownerReference(await cluster.get(kind, ns, 'db'));
  }

  async function sealed({ labels, finalizers } = {}) {
    const ns = await cluster.namespace();
    const reference = await owner(ns, 'bitnami.com/v1alpha1', 'SealedSecret', { finalizers });
    await must(
      cluster.kubectl(
        ['create', '--field-manager=controller'],
        secret(ns, 'db', { data, labels, metadata: { ownerReferences: [reference] } }),
      ),
    );
    return { ns, reference };
  }

  /** A finalizer holds open the moment in which Sealed Secrets writes the reference back, with a full PUT. */
  async function replayIncident() {
    const { ns, reference } = await sealed({ labels: PROTECTED, finalizers: ['example.com/moment'] });
    await must(
      cluster.kubectl(
        ['create'],
        secret(ns, 'witness', { metadata: { ownerReferences: [{ ...reference, uid: 'long-gone' }] } }),
      ),
    );
    await until('the garbage collector to work', async () => !(await stored(ns, 'witness')));
    await must(kubectl(`delete sealedsecret db -n ${ns} --cascade=orphan --wait=false`));
    await until(
      'the orphaning',
      async () => !(await cluster.get('sealedsecret', ns, 'db')).metadata.finalizers.includes('orphan'),
    );
    const writeBack = await cluster.kubectl(
      ['replace'],
      secret(ns, 'db', { data, metadata: { ownerReferences: [reference] } }),
    );
    await must(kubectl(`patch sealedsecret db -n ${ns} --type=merge -p {"metadata":{"finalizers":null}}`));
    return { ns, reference, writeBack };
  }

  test('without the webhook, an orphaning delete loses the Secret', async () => {
    const { ns, writeBack } = await replayIncident();
    expect(verdictOf(writeBack)).toBe('allow');
    await expect.poll(() => stored(ns)).toBeUndefined();
  });

  describe('with the chart', () => {
    beforeAll(async () => {
      release = await installRelease(cluster, {
        policy: { protectedSecrets: [{ namespaces: ['kube-system'], names: ['listed'] }] },
      });
      replica = await release.startReplica();
      await release.settled();
    });

    test('the same delete keeps it', async () => {
      const { ns, reference, writeBack } = await replayIncident();
      expect(verdictOf(writeBack)).toBe('deny terminating-owner');
      expect(await cluster.get('sealedsecret', ns, 'db')).toBeUndefined();
      expect((await adopt(ns, reference)).stderr).toContain('which is gone');
      const { metadata, ...kept } = await stored(ns);
      expect([kept.data, metadata.ownerReferences]).toEqual([encoded(data), undefined]);
    });

    test('honest adoption passes, also under a version that is no longer served', async () => {
      const ns = await cluster.namespace();
      await cluster.put(secret(ns, 'db', { data }));
      const reference = await owner(ns, 'external-secrets.io/v1', 'ExternalSecret');
      expect(verdictOf(await adopt(ns, { ...reference, uid: 'an-earlier-one' }))).toBe('deny terminating-owner');
      expect(verdictOf(await adopt(ns, { ...reference, apiVersion: 'external-secrets.io/v1beta1' }))).toBe('allow');
    });

    test.each([
      ['listed', {}],
      ['labelled', PROTECTED],
      ['sealing-key', { 'sealedsecrets.bitnami.com/sealed-secrets-key': 'active' }],
    ])('the %s Secret in kube-system is neither deleted nor emptied', async (name, labels) => {
      await cluster.put(secret('kube-system', name, { data, labels }));
      expect(verdictOf(await kubectl(`delete secret ${name} -n kube-system`))).toBe('deny protected-secret');
      expect(verdictOf(await kubectl(`patch secret ${name} -n kube-system -p {"data":null}`))).toBe(
        'deny protected-secret',
      );
      expect(verdictOf(await kubectl(`patch secret ${name} -n kube-system -p {"data":{"password":""}}`))).toBe(
        'deny protected-secret',
      );
      expect(
        (await cluster.api('DELETE', `/api/v1/namespaces/kube-system/secrets?fieldSelector=metadata.name=${name}`))
          .status,
      ).toBe(403);
      expect((await stored('kube-system', name)).data).toEqual(encoded(data));
    });

    test('the command in the denial lifts the protection', async () => {
      await cluster.put(secret('default', 'db', { data, labels: PROTECTED }));
      const { stderr } = await kubectl('delete secret db');
      await must(kubectl(/"kubectl (label [^"]+)"/.exec(stderr)[1]));
      expect(verdictOf(await kubectl('delete secret db'))).toBe('allow');
    });

    test.each(['background', 'foreground'])(
      "a protected Secret outlives its owner's %s deletion, and the Event and audit say what to do",
      async (cascade) => {
        const { ns } = await sealed({ labels: PROTECTED });
        await must(kubectl(`delete sealedsecret db -n ${ns} --cascade=${cascade} --wait=false`));
        await expect.poll(() => events(ns)).toContain('Remove the dangling owner reference');
        expect(Boolean(await cluster.get('sealedsecret', ns, 'db'))).toBe(cascade === 'foreground');

        const audit = (...flags) => secretgate(['audit', '-n', ns, '--kubeconfig', cluster.kubeconfig, ...flags]);
        expect((await audit('--suggest-allowlist', '--fail-on=warn')).stdout).toBe('allowlist: []\n');
        await must(kubectl(/owner reference: kubectl (.*)\.\n/.exec((await audit()).stdout)[1].replaceAll("'", '')));
        await expect.poll(() => cluster.get('sealedsecret', ns, 'db')).toBeUndefined();
        expect((await stored(ns)).data).toEqual(encoded(data));
      },
    );

    test('deleting a namespace does not hang, and each protected Secret that it takes is logged', async () => {
      const { ns } = await sealed({ labels: PROTECTED });
      await cluster.put(secret(ns, 'key', { data, labels: PROTECTED }));
      await must(kubectl(`delete namespace ${ns} --timeout=90s`));
      const taken = () =>
        replica.logs().filter(({ action, request }) => action === 'record' && request.secret.namespace === ns);
      await expect
        .poll(() =>
          taken()
            .map(({ request }) => request.secret.name)
            .sort(),
        )
        .toEqual(['db', 'key']);
    });

    test('docs/deletion.md protects a Secret, and its migration keeps the values', async () => {
      const ns = await cluster.namespace('shop');
      // External Secrets cannot run here. Its part is to fill db-next, and later to adopt the old Secret.
      await cluster.put(
        secret(ns, 'db', { data }),
        secret(ns, 'db-copy', { data: { ...data, username: 'shop' } }),
        secret(ns, 'db-next', { data }),
      );
      await followPage('docs/deletion.md', {
        cwd: scratch({ 'external-secret.yaml': objectOf('external-secrets.io/v1', 'ExternalSecret', ns, 'db') }),
        env: { KUBECONFIG: cluster.kubeconfig },
        before: {
          'cascade=orphan': async () => must(adopt(ns, await owner(ns, 'bitnami.com/v1alpha1', 'SealedSecret'))),
        },
      });
      expect((await stored(ns)).metadata.ownerReferences).toBeUndefined();
      await must(adopt(ns, ownerReference(await cluster.get('externalsecret', ns, 'db'))));
      expect(await stored(ns)).toMatchObject({
        data: encoded(data),
        metadata: { ownerReferences: [{ kind: 'ExternalSecret' }] },
      });
    });

    test("Sealed Secrets' rewrite of its Secret passes and keeps the label, and a person's removal of it is logged", async () => {
      const { ns, reference } = await sealed({ labels: PROTECTED });
      const rewritten = secret(ns, 'db', {
        data: { password: 'next' },
        labels: { app: 'shop' },
        metadata: { ownerReferences: [reference] },
      });
      const { status, body } = await cluster.api('PUT', `/api/v1/namespaces/${ns}/secrets/db`, rewritten, {
        as: WRITERS.sealedSecrets.user,
      });
      expect([status, body.data, body.metadata.labels]).toEqual([200, rewritten.data, { app: 'shop', ...PROTECTED }]);
      expect(verdictOf(await kubectl(`delete secret db -n ${ns}`))).toBe('deny protected-secret');

      await must(kubectl(`label secret db -n ${ns} secretgate/protected-`));
      await expect.poll(() => events(ns)).toContain('this update lifts its protection');
      expect(verdictOf(await kubectl(`delete secret db -n ${ns}`))).toBe('allow');
    });

    test.each(['is deleted', 'has a new target'])(
      'when a protected Secret holds up an ExternalSecret that %s, the denial and audit say how to go on',
      async (state) => {
        const ns = await cluster.namespace();
        const finalizers = ['externalsecrets.external-secrets.io/externalsecret-cleanup'];
        const reference = await owner(ns, 'external-secrets.io/v1', 'ExternalSecret', { finalizers });
        const labels = { ...PROTECTED, 'reconcile.external-secrets.io/created-by': 'a' };
        await must(
          cluster.kubectl(['create'], secret(ns, 'db', { data, labels, metadata: { ownerReferences: [reference] } })),
        );
        await must(
          kubectl(
            state === 'is deleted'
              ? `delete externalsecret db -n ${ns} --wait=false`
              : `patch externalsecret db -n ${ns} --type=merge -p {"spec":{"target":{"name":"db2"}}}`,
          ),
        );

        const { stderr } = await kubectl(`delete secret db -n ${ns} --as ${WRITERS.externalSecrets.user}`);
        const [, command] = /its ExternalSecret is waiting.* run: kubectl (.*?')\./.exec(stderr);
        const audit = async () => (await secretgate(['audit', '-n', ns, '--kubeconfig', cluster.kubeconfig])).stdout;
        expect(await audit()).toMatch(state === 'is deleted' ? /stays in Terminating/ : /now targets "db2"/);
        expect(await audit()).toContain(command);
        await must(kubectl(command.replaceAll("'", '')));
        const { metadata } = await stored(ns);
        expect([metadata.labels, metadata.ownerReferences]).toEqual([PROTECTED, undefined]);
        expect(await audit()).not.toContain('protected-secret');
      },
    );

    test('compare says how keys differ and shows no value, also across contexts', async () => {
      const ns = await cluster.namespace();
      await cluster.put(
        secret(ns, 'a', { data: { same: CANARY, other: CANARY, first: '' } }),
        secret(ns, 'b', { data: { same: CANARY, other: `${CANARY}\n`, second: 'x' } }),
      );
      const config = JSON.parse(readFileSync(cluster.kubeconfig, 'utf8'));
      config.contexts.push(
        { name: 'anonymous', context: { cluster: 'test', user: 'none' } },
        { ...config.contexts[0], name: 'twin' },
      );
      const compare = (...args) => secretgate(['compare', `${ns}/a`, ...args, '--kubeconfig', scratchFile(config)]);
      expect(await compare(`${ns}/b`, '--second-context=twin')).toMatchObject({
        status: 1,
        output:
          'only in first   first\ndifferent       other\nsame            same\nonly in second  second\nNot the same in 3 of 4 keys.\n',
      });
      expect(leaksIn((await compare(`${ns}/b`, '--format=json')).output)).toEqual([]);
      expect(await compare(`${ns}/a`, '--second-context=anonymous')).toMatchObject({
        status: 2,
        stderr: expect.stringContaining('403'),
      });
      expect(await compare(`${ns}/c`)).toMatchObject({
        status: 2,
        stderr: expect.stringContaining(`Secret ${ns}/c: the API server answered 404`),
      });
    });

    test('when the owner cannot be read, the write passes with a warning', async () => {
      const ns = await cluster.namespace();
      await cluster.put(secret(ns, 'db', { data }));
      const reference = await owner(ns, 'bitnami.com/v1alpha1', 'SealedSecret');
      await must(kubectl('delete clusterrolebinding secretgate'));
      await until(
        'the right to go',
        async () =>
          (await kubectl('auth can-i get sealedsecrets --as system:serviceaccount:secretgate:secretgate')).status === 1,
      );
      expect(verdictOf(await adopt(ns, reference))).toBe('allow terminating-owner');
      expect(leaksIn(replica.output + (await cluster.api('GET', '/api/v1/events')).text)).toEqual([]);
    });

    test('with no replica up a protected Secret stays, and terminating-owner fails open', async () => {
      await release.stopAll();
      expect((await kubectl('delete secret labelled -n kube-system')).stderr).toContain('[protected-secret]');
      await cluster.put(secret('default', 'db', { data }));
      expect(
        verdictOf(
          await adopt('default', { apiVersion: 'bitnami.com/v1alpha1', kind: 'SealedSecret', name: 'a', uid: 'gone' }),
        ),
      ).toBe('allow');
    });
  });
});
