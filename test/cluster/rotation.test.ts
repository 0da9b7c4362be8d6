import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startControlPlane } from '../harness/control-plane.ts';
import {
  app,
  at,
  condition,
  defineTools,
  following,
  fromKey,
  later,
  mounted,
  rbac,
  readingEnv,
} from '../harness/following.ts';
import { CANARY, kustomization, objectOf, ownerReference, workload } from '../harness/manifests.ts';
import { scratchFile, until } from '../harness/processes.ts';
import { onCluster } from '../harness/suite.ts';

const REFLECTOR = 'reflector.v1.k8s.emberstack.com';
const REPLICATOR = 'replicator.v1.mittwald.de';
const [OLD, NEW] = [{ password: `${CANARY}-old` }, { password: `${CANARY}-new` }];
const eso = (kind, namespace, name, rest, version = 'v1') =>
  objectOf(`external-secrets.io/${version}`, kind, namespace, name, rest);
const synced = (refreshTime = at(0)) => ({ refreshTime, ...condition('Ready', 'True') });
const feed = (namespace, store, key, more = {}) =>
  eso('ExternalSecret', namespace, 'db', {
    spec: {
      secretStoreRef: { kind: 'ClusterSecretStore', name: store },
      data: [{ secretKey: 'password', remoteRef: { key, property: 'password' } }],
      ...more.spec,
    },
    status: synced(more.syncedAt),
  });

onCluster('rotation', () => {
  let cluster, the;
  const rotate = (namespace, ...flags) => the.ask(['rotation', `${namespace}/db`, ...flags]);
  const statusOf = async (...args) => (await rotate(...args)).status;
  const says = (status, text) => ({ status, stdout: expect.stringContaining(text) });

  beforeAll(async () => {
    cluster = await startControlPlane({
      apiServerFlags: { 'feature-gates': 'ClusterTrustBundle=true,ClusterTrustBundleProjection=true' },
    });
    the = following(cluster);
    await defineTools(cluster);
  });
  afterAll(() => cluster?.stop());

  describe.concurrent('follows a copy in another namespace, from either end', { timeout: 240_000 }, () => {
    const store = (name, remoteNamespace) =>
      eso('ClusterSecretStore', undefined, name, { spec: { provider: { kubernetes: { remoteNamespace } } } });
    const push = (namespace, name, remoteKey) => {
      const data = [{ match: { secretKey: 'password', remoteRef: { remoteKey, property: 'password' } } }];
      const spec = {
        selector: { secret: { name: 'db' } },
        secretStoreRefs: [{ kind: 'ClusterSecretStore', name }],
        data,
      };
      return eso('PushSecret', namespace, 'db', { spec, status: synced(at(3)) }, 'v1alpha1');
    };
    test.for(
      Object.entries({
        Reflector: (from) => ({
          source: { [`${REFLECTOR}/reflection-allowed`]: 'true' },
          copy: { [`${REFLECTOR}/reflects`]: `${from}/db` },
        }),
        'replicate-from': (from) => ({ copy: { [`${REPLICATOR}/replicate-from`]: `${from}/db` } }),
        'replicate-to': (_, to) => ({ source: { [`${REPLICATOR}/replicate-to`]: to } }),
        'the Kubernetes provider': (from, to) => ({ objects: [store(from, from), feed(to, from, 'db')] }),
        'a PushSecret into a namespace': (from, to) => ({ objects: [store(from, to), push(from, from, 'db')] }),
        'a PushSecret through a store': (from, to) => ({
          objects: [push(from, 'vault', 'pushed'), feed(to, 'vault', 'pushed')],
        }),
        'the same entry of a store': (from, to) => ({
          objects: [feed(from, 'vault', 'shared'), feed(to, 'vault', 'shared')],
        }),
      }),
    )('%s', async ([, linking]) => {
      const [from, to] = [await the.namespace(), await the.namespace()];
      const { source, copy, objects } = linking(from, to);
      await the.apply('a', from, 'db', { data: NEW, annotations: source });
      await the.apply('a', to, 'db', { data: OLD, annotations: copy });
      if (objects) await cluster.put(...objects);
      expect(await rotate(from)).toMatchObject(says(1, 'has a different value'));

      await the.apply('a', to, 'db', { data: NEW, annotations: copy });
      for (const [stale, asked] of [
        [to, from],
        [from, to],
      ]) {
        await the.running(stale, 'web', readingEnv('db'), at(-60));
        expect(await rotate(asked)).toMatchObject(says(1, `Pod ${stale}/web`));
        await later();
        await the.setStart(stale, 'web', at(0));
      }
      expect([await statusOf(from), await statusOf(to)]).toEqual([0, 0]);
    });
  });

  test('goes by the times where a template reshapes the value, and leaves other entries alone', async () => {
    const [one, other, third] = [await the.namespace(), await the.namespace(), await the.namespace()];
    const templated = (syncedAt) =>
      feed(other, 'vault', 'hashed', {
        syncedAt,
        spec: { target: { template: { data: { hash: '{{ .password | sha256sum }}' } } } },
      });
    await Promise.all([
      the.apply('a', one, 'db'),
      the.apply('a', other, 'db', { data: { hash: 'x' } }),
      the.apply('a', third, 'db'),
    ]);
    await the.running(third, 'web', readingEnv('db'), at(-60));
    await cluster.put(feed(one, 'vault', 'hashed'), templated(at(-60)), feed(third, 'vault', 'another'));
    expect(await rotate(one)).toMatchObject(says(1, 'no sync between them since the change'));
    expect(await statusOf(one, '--assume', `Secret/${other}/db`)).toBe(0);
    await cluster.put(templated(at(3)));
    expect(await statusOf(one)).toBe(0);
  });

  test('with rights in one namespace, cannot tell for a marked Secret, and says yes for another', async () => {
    const ns = await the.namespace();
    const team = await the.teamOf(ns);
    await the.apply('a', ns, 'db');
    await cluster.put(feed(ns, 'vault', ns));
    expect(await the.ask(['rotation', `${ns}/db`], team)).toMatchObject(says(0, 'secrets of other namespaces'));
    await the.apply('b', ns, 'db', { annotations: { [`${REFLECTOR}/reflection-allowed`]: 'true' } });
    expect(await the.ask(['rotation', `${ns}/db`], team)).toMatchObject(says(2, 'marked for copying'));
  });

  test('names a copier that it does not follow', async () => {
    const ns = await the.namespace();
    await the.apply('a', ns, 'db', { data: NEW, annotations: { 'kubed.appscode.com/sync': '' } });
    expect(await rotate(ns)).toMatchObject(says(2, 'Config Syncer'));
    expect(await statusOf(ns, '--assume=secret/db')).toBe(0);
  });

  test('waits for a HelmRelease to be upgraded, and for the Pods of the Secret that it renders', async () => {
    const ns = await the.namespace();
    await the.apply('a', ns, 'db', { data: { 'values.yaml': `db:\n  login: ${NEW.password}\n` } });
    const release = (lastDeployed) =>
      cluster.put(
        objectOf('helm.toolkit.fluxcd.io/v2', 'HelmRelease', ns, 'shop', {
          spec: { valuesFrom: [{ kind: 'Secret', name: 'db' }] },
          status: { history: [{ status: 'deployed', lastDeployed }], ...condition('Ready', 'True') },
        }),
      );
    await release(at(-60));
    expect(await rotate(ns)).toMatchObject(says(1, `flux reconcile helmrelease --force shop -n ${ns}`));
    expect(await statusOf(ns, '--assume', 'HelmRelease/shop')).toBe(0);
    await release(at(3));
    expect(await statusOf(ns)).toBe(0);

    const labels = { 'helm.toolkit.fluxcd.io/name': 'shop', 'helm.toolkit.fluxcd.io/namespace': ns };
    await the.apply('helm', ns, 'unrelated', { data: { password: 'Ot-ter-41' }, labels });
    await the.running(ns, 'other', readingEnv('unrelated'), at(-60));
    expect(await statusOf(ns)).toBe(0);
    await the.apply('helm', ns, 'rendered', { data: NEW, labels });
    await the.running(ns, 'web', readingEnv('rendered'), at(-60));
    expect(await rotate(ns)).toMatchObject(says(1, 'web/app'));
  });

  test('follows a substituted value into a release that fails, and into a template whose old Pod still runs', async () => {
    const ns = await the.namespace();
    await the.apply('a', ns, 'db', { data: NEW });
    const history = [
      { lastReconciled: at(9), lastReconciledStatus: 'ReconciliationSucceeded', lastReconciledDuration: '1s' },
    ];
    const appliedBy = (tool, name) => ({
      [`${tool}.toolkit.fluxcd.io/name`]: name,
      [`${tool}.toolkit.fluxcd.io/namespace`]: ns,
    });
    const release = (ready) =>
      objectOf('helm.toolkit.fluxcd.io/v2', 'HelmRelease', ns, 'shop', {
        metadata: { labels: appliedBy('kustomize', 'apps') },
        spec: { values: NEW },
        status: condition('Ready', ready),
      });
    const spec = (value) => ({ containers: [app({ env: [{ name: 'PW', value }] })] });
    await cluster.put(
      {
        ...kustomization(ns, 'apps', { postBuild: { substituteFrom: [{ kind: 'Secret', name: 'db' }] } }),
        status: { history },
      },
      release('False'),
    );
    expect(await rotate(ns)).toMatchObject(
      says(1, `HelmRelease ${ns}/shop has the present value, and has not applied it`),
    );

    await cluster.put(
      release('True'),
      workload('Deployment', spec(NEW.password), { namespace: ns, labels: appliedBy('helm', 'shop') }),
    );
    const ownerReferences = [ownerReference(await cluster.get('deployment', ns, 'web'))];
    await the.running(ns, 'old', spec(OLD.password), at(0), { ownerReferences });
    await the.running(ns, 'new', spec(NEW.password), at(0), { ownerReferences });
    expect(await rotate(ns)).toMatchObject(says(1, 'Pod "old" still runs without it'));
    await the.call('DELETE', `${the.pods(ns)}/old`);
    expect(await statusOf(ns)).toBe(0);
  });

  test('--key takes in the keys that have the value inside them', async () => {
    const ns = await the.namespace();
    await the.apply('a', ns, 'db', { data: { ...NEW, user: 'app', url: `db://app:${NEW.password}@db` } });
    await the.running(ns, 'by-user', readingEnv('db', 'user'), at(-60));
    expect(await statusOf(ns, '--key=password')).toBe(0);
    await the.running(ns, 'by-url', readingEnv('db', 'url'), at(-60));
    expect(await statusOf(ns, '--key=password')).toBe(1);
  });

  test('takes equal stores of two namespaces for one, and does not compare keys that may come from other entries', async () => {
    const [one, other] = [await the.namespace(), await the.namespace()];
    await Promise.all([the.apply('a', one, 'db', { data: NEW }), the.apply('a', other, 'db', { data: OLD })]);
    const reading = (namespace, ...keys) => [
      eso('SecretStore', namespace, 'aws', {
        spec: { provider: { aws: { region: one, auth: { account: namespace } } } },
      }),
      eso('ExternalSecret', namespace, 'db', {
        spec: { secretStoreRef: { name: 'aws' }, dataFrom: keys.map((key) => ({ extract: { key } })) },
        status: synced(at(5)),
      }),
    ];
    await cluster.put(...reading(one, 'common'), ...reading(other, 'common'));
    expect(await statusOf(one)).toBe(1);
    await cluster.put(...reading(one, 'common', 'one'), ...reading(other, 'common', 'other'));
    expect(await statusOf(one)).toBe(0);
  });

  describe.concurrent('with another reader of the store', { timeout: 240_000 }, () => {
    const url = ({ password }) => ({ url: `postgres://app:${password}@db:5432/shop` });
    const reading = (entries) => Object.entries(entries).map(([secretKey, remoteRef]) => ({ secretKey, remoteRef }));
    /** The first namespace has the new value. The Pod of the second started with `held`. */
    async function twoReaders(own, other, { held = OLD, provider, spec, syncedAt = at(-600) } = {}) {
      const both = [await the.namespace(), await the.namespace()];
      for (const [index, ns] of both.entries()) {
        const more = index === 0 ? { data: reading({ password: own }) } : { data: reading(other), ...spec };
        await cluster.put(
          eso('SecretStore', ns, 'store', {
            spec: { provider: provider?.(both[0], ns) ?? { vault: { server: both[0] } } },
          }),
          feed(ns, '', '', {
            spec: { secretStoreRef: { name: 'store' }, ...more },
            syncedAt: index ? syncedAt : at(0),
          }),
        );
      }
      await the.apply('eso', both[1], 'db', { data: held });
      await later();
      await the.running(both[1], 'report', readingEnv('db', Object.keys(held)[0]), at(0));
      await the.apply('eso', both[0], 'db', { data: NEW });
      return both;
    }
    const role = (account, name) => `arn:aws:iam::${account}:role/${name}`;

    test.for([
      ['an identity on Azure', 1, (vaultUrl, name) => ({ azurekv: { vaultUrl, serviceAccountRef: { name } } })],
      ['a slash', 1, (server, ns) => ({ vault: { server: server === ns ? server : `${server}/` } })],
      ['a role in one account', 1, (region, ns) => ({ aws: { region, role: role(1, ns), externalID: ns } })],
      ['the account', 0, (region, ns) => ({ aws: { region, role: role(ns, 'reader') } })],
    ])('stores that differ in %s give %i', async ([, status, provider]) => {
      const [ns, other] = await twoReaders({ key: 'login' }, { password: { key: 'login' } }, { provider });
      expect(await rotate(ns)).toMatchObject(says(status, `${other}/db`));
    });

    test('an earlier entry of what seems another store is named', async () => {
      const provider = (first, ns) => ({ vault: { server: ns } });
      const [ns, other] = await twoReaders({ key: 'far-v2' }, { password: { key: 'far-v1' } }, { provider });
      expect(await rotate(ns)).toMatchObject(says(0, `${other}/db`));
    });

    test.for([
      ['db-1', 'db-2', 2],
      ['db-3fa9c1d', 'db-8be21f0', 2],
      ['db-jan2026', 'db-jul2026', 2],
      ['db-rotation-1', 'db-rotation-2', 2],
      ['db-v1', 'db-2026-07', 2],
      ['/prod/db-v1/password', '/prod/db-v2/password', 2],
      ['/prod/db-v1/user', '/prod/db-v2/password', 0],
      ['db-rotation-3', 'db-rotation-2', 0],
      ['db-3', 'db-2', 0],
      ['rds!db-123e4567-e89b-12d3-a456-426614174000', 'rds!db-223e4567-e89b-12d3-a456-426614174000', 0],
    ])('one that reads %s beside %s gives %i', async ([earlier, key, status]) => {
      const [ns] = await twoReaders({ key, property: 'a' }, { password: { key: earlier, property: 'b' } });
      expect(await statusOf(ns)).toBe(status);
    });

    test('a lower bare number is only named if the entry has changed in place', async () => {
      const [ns] = await twoReaders({ key: 'shard-2' }, { password: { key: 'shard-1' } });
      await later();
      await the.apply('eso', ns, 'db', { data: { password: `${CANARY}-third` } });
      expect(await rotate(ns)).toMatchObject(says(0, 'read by Pod report'));
      const data = reading({ password: { key: 'shard-3' } });
      await cluster.put(feed(ns, '', '', { spec: { secretStoreRef: { name: 'store' }, data } }));
      expect(await rotate(ns)).toMatchObject(says(2, 'read by Pod report'));
    });

    test('the Secret itself may still read the earlier entry', async () => {
      const entries = { password: { key: 'db-v2' }, worker: { key: 'db-v1' } };
      const [, ns] = await twoReaders({ key: 'else' }, entries, { held: { ...NEW, worker: OLD.password } });
      expect(await rotate(ns, '--key=password')).toMatchObject(says(2, 'earlier version of its entry'));
    });

    test('the search for the old value does not stand in for a reader whose Secret is gone', async () => {
      const [ns, other] = await twoReaders({ key: 'db-v2' }, { password: { key: 'db-v1' } });
      await the.call('DELETE', `${the.secrets(other)}/db`);
      // The search covers the whole cluster, where other tests have the usual values.
      await the.apply('eso', ns, 'db', { data: { password: `${CANARY}-of-its-own` } });
      const file = scratchFile(`${CANARY}-gone-by-now`);
      expect(await rotate(ns, '--old-value', file)).toMatchObject(says(2, `no Secret ${other}/db`));
    });

    const hashing = { target: { template: { data: { hash: '{{ .password | sha256sum }}' } } } };
    test.for([
      ['1', 2],
      ['2', 0],
      ['latest', 0],
    ])('a sync of a template that reads version %s beside 2 gives %i', async ([version, status]) => {
      const more = { held: { hash: 'ab12' }, spec: hashing, syncedAt: at(600) };
      const [ns] = await twoReaders({ key: 'db', version: '2' }, { password: { key: 'db', version } }, more);
      expect(await rotate(ns)).toMatchObject(says(status, status === 0 ? 'after the change' : 'is pinned'));
    });

    test('a sync between --since and the change proves nothing, nor does one of an immutable Secret', async () => {
      const [ns, other] = await twoReaders(
        { key: 'db' },
        { password: { key: 'db' } },
        { held: { hash: 'ab12' }, spec: hashing },
      );
      const sync = (namespace, time) =>
        the.call('PATCH', `/apis/external-secrets.io/v1/namespaces/${namespace}/externalsecrets/db`, {
          status: synced(time),
        });
      const since = `--since=${at(0)}`;
      await later();
      await sync(other, at(0));
      await later();
      await the.apply('eso', ns, 'db', { data: { password: `${CANARY}-third` } });
      await sync(ns, at(0));
      expect(await rotate(ns, since)).toMatchObject(says(2, 'order of sync and change'));
      await sync(other, at(600));
      expect(await rotate(ns, since)).toMatchObject(says(0, 'not updated in the store'));
      await the.call('PATCH', `${the.secrets(other)}/db`, { immutable: true });
      expect(await rotate(ns, since)).toMatchObject(says(1, 'no sync between them'));
    });

    const onMount = (server) => ({ vault: { server, path: 'secret' } });
    test.for([
      ['secret/data/shop/pg', 'shop/pg', 1, onMount],
      ['secret/shop/my', 'shop/my', 1, onMount],
      ['secret/shop/mq', 'shop/mq', 0, (server, ns) => (server === ns ? onMount(server) : { vault: { server } })],
      ['arn:aws:secretsmanager:r:1:secret:shop/es-Ab3dEf', 'shop/es', 1, (region) => ({ aws: { region } })],
      ['DOPPLER', 'DOPPLER', 0, () => ({ doppler: { auth: {} } })],
    ])('the entry %s beside %s gives %i, and is named', async ([key, own, status, provider]) => {
      const [ns, other] = await twoReaders({ key: own }, { password: { key } }, { provider });
      expect(await rotate(ns)).toMatchObject(says(status, `${other}/db`));
    });

    test('a reader that finds its entries in what seems to be another store is named', async () => {
      const spec = { data: [], dataFrom: [{ find: { name: { regexp: '^FOUND_' } } }] };
      const provider = () => ({ doppler: { auth: {} } });
      const [ns, other] = await twoReaders({ key: 'FOUND_PASSWORD' }, {}, { provider, spec });
      expect(await rotate(ns)).toMatchObject(says(0, `${other}/db`));
    });

    test.for([
      ['pg-dec2025', 'pg-jan2026', 2],
      ['pg-20251201t103000z', 'pg-20260115t103000z', 2],
      ['pg-v1', 'pg-2026-01', 2],
      ['pg-01152026', 'pg-04152026', 2],
      ['pg-15122025', 'pg-15012026', 2],
      ['pg-12-2025', 'pg-01-2026', 2],
      ['pg-3fa9c1d', 'pg-4be0d2e', 0],
    ])('after a relabelling, one that reads %s beside %s gives %i', async ([earlier, key, status]) => {
      const [ns, other] = await twoReaders({ key }, { password: { key: earlier } });
      await later();
      await the.apply('eso', ns, 'db', { data: NEW, labels: { chart: '2' } });
      expect(await rotate(ns)).toMatchObject(says(status, other));
    });

    const vaultReader = (namespace, path, transformation) =>
      objectOf('secrets.hashicorp.com/v1beta1', 'VaultStaticSecret', namespace, 'db', {
        spec: { mount: 'kv', path, destination: { name: 'db', create: true, transformation } },
        status: condition('Ready', 'True'),
      });
    test.for([
      ['the old password', { excludeRaw: true }, OLD, 1],
      ['the new password', { excludeRaw: true }, NEW, 0],
      ['the old password in a URL alone', { excludeRaw: true }, url(OLD), 1],
      ['the old password in _raw alone', {}, { _raw: JSON.stringify({ ...OLD, admin: 'root' }) }, 1],
      ['the new password in _raw alone', {}, { _raw: JSON.stringify({ ...NEW, admin: 'root' }) }, 0],
    ])('a VaultStaticSecret that filters keys and has %s is compared', async ([, raw, held, status]) => {
      const [ns, other] = [await the.namespace(), await the.namespace()];
      await cluster.put(
        vaultReader(ns, ns, { excludeRaw: true }),
        vaultReader(other, ns, { ...raw, excludes: ['^admin$'] }),
      );
      // Where the values can be compared, the order of the writes would say the opposite.
      const writes = [
        [other, { user: 'app', ...held }],
        [ns, { user: 'app', admin: 'root', ...NEW }],
      ];
      for (const [namespace, data] of held === OLD ? writes.toReversed() : writes) {
        await the.apply('vso', namespace, 'db', { data });
        await later();
      }
      expect([await statusOf(ns), await statusOf(ns, '--key=password')]).toEqual([status, status]);
    });

    test('a VaultStaticSecret that has the password in _raw alone is not the same as another for their user name', async () => {
      const [ns, other] = [await the.namespace(), await the.namespace()];
      await cluster.put(
        vaultReader(ns, ns, { excludes: ['^password$'] }),
        vaultReader(other, ns, { excludeRaw: true }),
      );
      await the.apply('vso', other, 'db', { data: { user: 'app', ...OLD } });
      await later();
      await the.apply('vso', ns, 'db', { data: { user: 'app', _raw: JSON.stringify(NEW) } });
      expect(await statusOf(ns)).toBe(1);
      // Once _raw has the other's password, the order of the writes does not matter.
      await the.apply('vso', ns, 'db', { data: { user: 'app', _raw: JSON.stringify(OLD) } });
      expect(await statusOf(ns)).toBe(0);
    });

    test.for([
      ['shares a host', 0, { host: 'pg', ro_password: 'other' }, ['^host$', '^ro_']],
      ['shares nothing', 0, { ro_password: 'other' }, ['^ro_']],
      ['has the password in a URL', 1, url(OLD), ['^url$']],
      ['has it in a URL beside the host', 1, { host: 'pg', ...url(OLD) }, ['^host$', '^url$']],
      ['lets in only its earlier key', 1, { host: 'pg', password_v1: OLD.password }, ['^host$', '_v1$']],
      ['may let the password in', 1, { host: 'pg', ro_password: 'other' }, ['^host$', 'password$']],
    ])(
      'a VaultStaticSecret that was not written again, and whose filter %s, gives %i',
      async ([, status, data, includes]) => {
        const [ns, other] = [await the.namespace(), await the.namespace()];
        await cluster.put(
          vaultReader(ns, `${ns}/db`, { excludeRaw: true, includes: ['^host$', '^password'] }),
          vaultReader(other, `${ns}/db`, { excludeRaw: true, includes }),
        );
        await the.apply('vso', other, 'db', { data });
        await later();
        await the.apply('vso', ns, 'db', { data: { host: 'pg', ...NEW } });
        expect(await statusOf(ns)).toBe(status);
      },
    );

    test('a reader that still has the password under its earlier key is not the same for its user name', async () => {
      const [ns, other] = [await the.namespace(), await the.namespace()];
      await cluster.put(...[ns, other].map((one) => vaultReader(one, `${ns}/db`, { excludeRaw: true })));
      const renamed = { data: { user: 'app', password_v2: NEW.password } };
      await the.apply('vso', other, 'db', { data: { user: 'app', ...OLD } });
      await later();
      await the.apply('vso', ns, 'db', renamed);
      expect(await statusOf(ns)).toBe(1);
      await the.apply('vso', other, 'db', renamed);
      expect(await statusOf(ns)).toBe(0);
    });

    test('another property counts if it has a credential inside', async () => {
      const ask = async (property, held) => {
        const own = { key: 'db', property: 'password' };
        const [ns, other] = await twoReaders(own, { [property]: { key: 'db', property } }, { held });
        return [ns, other, await statusOf(ns)];
      };
      const [ns, other, status] = await ask('url', url(OLD));
      expect([status, (await ask('smtp', { smtp: OLD.password }))[2]]).toEqual([1, 0]);
      await later();
      await the.apply('eso', other, 'db', { data: url(NEW) });
      expect(await rotate(ns)).toMatchObject(says(1, 'report'));
      await later();
      await the.setStart(other, 'report', at(0));
      expect(await statusOf(ns)).toBe(0);
    });
  });

  test('counts a Kustomization from the start of its run, and cannot tell without a history', async () => {
    const ns = await the.namespace();
    await the.apply('a', ns, 'db');
    const statusAfter = async (lastReconciledDuration) => {
      const run = { lastReconciled: at(5), lastReconciledStatus: 'ReconciliationSucceeded', lastReconciledDuration };
      const object = kustomization(ns, 'apps', { postBuild: { substituteFrom: [{ kind: 'Secret', name: 'db' }] } });
      await cluster.put({ ...object, status: { history: lastReconciledDuration ? [run] : [] } });
      return statusOf(ns);
    };
    expect([await statusAfter(), await statusAfter('5m0s'), await statusAfter('1.2s')]).toEqual([2, 1, 0]);
  });

  test('names the users that are no Pods, and still says yes', async () => {
    const ns = await the.namespace();
    await the.apply('a', ns, 'db');
    await cluster.put(
      objectOf('networking.k8s.io/v1', 'Ingress', ns, 'web', {
        spec: { tls: [{ secretName: 'db' }], rules: [{ host: 'a.example' }] },
      }),
      objectOf('example.com/v1', 'Widget', ns, 'w', { spec: { secretRef: { name: 'db' } } }),
      rbac('Role', ns, 'r', {
        rules: [{ apiGroups: [''], resources: ['secrets'], verbs: ['get'], resourceNames: ['db'] }],
      }),
    );
    await the.running(ns, 'puller', { containers: [app()], imagePullSecrets: [{ name: 'db' }] }, at(-60));
    expect(await rotate(ns)).toMatchObject(says(0, 'cannot be seen: Pod puller, Role r, Ingress web, Widget w.'));
  });

  test.for([
    ['secrets.hashicorp.com/v1beta1', 'VaultStaticSecret', { destination: { name: 'db', create: true } }],
    ['example.com/v1', 'Widget', {}],
  ])('asks its owner in %s whether it is ready', async ([apiVersion, kind, spec]) => {
    const ns = await the.namespace();
    const statusWith = async (status, ...flags) => {
      await cluster.put(objectOf(apiVersion, kind, ns, 'maker', { spec, status }));
      const ownerReferences = [ownerReference(await cluster.get(kind, ns, 'maker'))];
      await the.apply('operator', ns, 'db', { data: NEW, metadata: { ownerReferences } });
      const result = await rotate(ns, ...flags);
      expect(result.stdout).toMatch(new RegExp(`${kind} (?:${ns}/)?maker`));
      return result.status;
    };
    expect(await statusWith(condition('Ready', 'False'))).toBe(1);
    expect(await statusWith({})).toBe(2);
    expect(await statusWith({}, `--assume=${kind}/maker`)).toBe(0);
    expect(await statusWith(condition('Ready', 'True'))).toBe(0);
  });

  test('is not fooled by a manager that gives the changed key up', async () => {
    const ns = await the.namespace();
    await the.call('POST', the.secrets(ns), { metadata: { name: 'db' }, stringData: OLD });
    await later();
    await the.running(ns, 'web', readingEnv('db'), at(0));
    await later();
    await the.apply('b', ns, 'db', { stringData: NEW });
    await the.apply('b', ns, 'db', { stringData: { user: 'app' } });
    expect(await statusOf(ns)).toBe(2);
  });

  test('--key looks at one key, and a yes says that it was inferred', async () => {
    const ns = await the.namespace();
    await the.apply('a', ns, 'db');
    await later();
    const since = at(0);
    await later();
    await the.call('PATCH', `${the.secrets(ns)}/db`, { stringData: { token: 'x' } });
    await the.running(ns, 'web', readingEnv('db'), at(-60));
    expect(await rotate(ns, '--since', since, '--key=password')).toMatchObject(
      says(1, 'nothing has written the value since'),
    );
    expect(await rotate(ns, '--since', since, '--key=token')).toMatchObject(
      says(0, 'inferred from the time of a write'),
    );
    expect(await rotate(ns, '--key=pasword')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('has no key "pasword"'),
    });
  });

  test('waits for the Pods of an earlier version, even one that was pruned, and not for those of a later one', async () => {
    const ns = await the.namespace();
    const ask = (name, ...flags) => the.ask(['rotation', `${ns}/${name}`, ...flags]);
    // The whole cluster is searched for these, so no other test may have them.
    const [first, second] = [1, 2].map((nth) => ({ password: `${CANARY}-version-${nth}` }));
    await the.apply('me', ns, 'db-v1', { data: first });
    await the.running(ns, 'old', readingEnv('db-v1'), at(0));
    await later();
    await the.apply('me', ns, 'db-v2', { data: second });
    expect(await ask('db-v2')).toMatchObject(says(2, 'earlier version of it, is still read by Pod old'));

    await the.call('DELETE', `${the.secrets(ns)}/db-v1`);
    const oldValue = `--old-value=${scratchFile(first.password)}`;
    expect([(await ask('db-v2', oldValue)).status, (await ask('db-v2', '--assume=Secret/db-v1')).status]).toEqual([
      2, 0,
    ]);

    await the.call('DELETE', `${the.pods(ns)}/old`);
    await later();
    await the.apply('me', ns, 'db-v3', { data: NEW });
    await the.running(ns, 'new', readingEnv('db-v3'), at(0));
    expect((await ask('db-v2')).status).toBe(0);
  });

  test('waits for an earlier version in the namespace of a copy, also for a CronJob that is not running', async () => {
    const [ns, other] = [await the.namespace(), await the.namespace()];
    await the.apply('me', ns, 'db-2', { data: NEW, annotations: { [`${REFLECTOR}/reflection-allowed`]: 'true' } });
    await the.apply('me', other, 'db-2', { data: NEW, annotations: { [`${REFLECTOR}/reflects`]: `${ns}/db-2` } });
    const job = workload('CronJob', { ...readingEnv('db-1'), restartPolicy: 'Never' }, { namespace: other });
    await cluster.put({ ...job, spec: { ...job.spec, schedule: '@daily' } });
    expect(await the.ask(['rotation', `${ns}/db-2`])).toMatchObject(says(2, 'still read by CronJob web'));
  });

  test('an earlier name holds it up as a pull Secret or as values, is named for an Ingress, and is no sibling', async () => {
    const ns = await the.namespace();
    const ask = (name) => the.ask(['rotation', `${ns}/${name}`]);
    for (const name of ['pull-v2', 'values-v2', 'site-2027', 'kafka-0', 'kafka-1']) await the.apply('me', ns, name);
    await later();
    const env = ['kafka-0', 'kafka-1'].map((name, index) => ({ ...fromKey(name), name: `V${index}` }));
    await the.running(ns, 'web', { containers: [app({ env })], imagePullSecrets: [{ name: 'pull-v1' }] }, at(0));
    await cluster.put(
      objectOf('helm.toolkit.fluxcd.io/v2', 'HelmRelease', ns, 'shop', {
        spec: { valuesFrom: [{ kind: 'Secret', name: 'values-v1' }] },
      }),
      objectOf('networking.k8s.io/v1', 'Ingress', ns, 'site', {
        spec: { tls: [{ secretName: 'site-2026' }], rules: [{ host: 'a' }] },
      }),
    );
    expect(await ask('pull-v2')).toMatchObject(says(2, 'read by Pod web'));
    expect(await ask('values-v2')).toMatchObject(says(2, 'read by HelmRelease shop'));
    expect(await ask('site-2027')).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/Not proved[^]*read by Ingress site/),
    });
    expect([(await ask('kafka-0')).status, (await ask('kafka-1')).status]).toEqual([0, 0]);
  });

  test('waits for those who read a copy of an earlier version, also once that version is gone', async () => {
    const [ns, other] = [await the.namespace(), await the.namespace()];
    const ask = (...flags) => the.ask(['rotation', `${ns}/db-v2`, ...flags]);
    await the.apply('me', ns, 'db-v1', { data: OLD, annotations: { [`${REFLECTOR}/reflection-allowed`]: 'true' } });
    await the.apply('me', other, 'db', { data: OLD, annotations: { [`${REFLECTOR}/reflects`]: `${ns}/db-v1` } });
    await the.running(other, 'old', readingEnv('db'), at(0));
    await the.apply('me', ns, 'db-v2', { data: NEW });
    const waits = says(2, `still read by Pod old, through its copy ${other}/db`);
    expect(await ask()).toMatchObject(waits);
    await the.call('DELETE', `${the.secrets(ns)}/db-v1`);
    expect(await ask()).toMatchObject(waits);
    expect((await ask(`--assume=Secret/${other}/db`)).status).toBe(0);
    await the.call('DELETE', `${the.pods(other)}/old`);
    expect((await ask()).status).toBe(0);
  });

  test("a doubt about a source's earlier number does not hide its copy's, and a set is read together through copies", async () => {
    const [ns, other] = [await the.namespace(), await the.namespace()];
    async function mirrored(name, data) {
      await the.apply('me', ns, name, { data, annotations: { [`${REFLECTOR}/reflection-allowed`]: 'true' } });
      await the.apply('me', other, name, { data, annotations: { [`${REFLECTOR}/reflects`]: `${ns}/${name}` } });
    }
    await the.apply('me', ns, 'db-2', { data: NEW });
    for (const name of ['db-1', 'shard-1', 'shard-2']) await mirrored(name, OLD);
    await later();
    await mirrored('db-2', NEW);
    const env = ['shard-1', 'shard-2', 'db-1'].map((name, index) => ({ ...fromKey(name), name: `V${index}` }));
    await the.running(other, 'web', { containers: [app({ env })] }, at(0));
    expect(await the.ask(['rotation', `${ns}/db-2`])).toMatchObject(says(2, 'still read by Pod web'));
    expect((await the.ask(['rotation', `${ns}/shard-2`])).status).toBe(0);
  });

  test("what reads an earlier version's entry of a store counts for the key in question, and no further", async () => {
    const ns = await the.namespace();
    const readers = {
      'db-v1': { password: 'db-v1', dsn: 'sentry' },
      report: { password: 'db-v1', smtp: 'smtp' },
      billing: { dsn: 'sentry' },
      mail: { smtp: 'smtp' },
    };
    for (const [name, entries] of Object.entries(readers)) {
      const data = Object.entries(entries).map(([secretKey, key]) => ({ secretKey, remoteRef: { key } }));
      const spec = { secretStoreRef: { name: 'vault' }, data };
      await cluster.put(objectOf('external-secrets.io/v1', 'ExternalSecret', ns, name, { spec }));
      await the.apply('me', ns, name, { data: entries });
      if (name !== 'db-v1') await the.running(ns, name, readingEnv(name, data[0].secretKey), at(0));
    }
    await the.apply('me', ns, 'db-v2', { data: NEW });
    const { status, stdout } = await the.ask(['rotation', `${ns}/db-v2`, '--key=password']);
    expect([status, stdout.match(/read by Pod \w+/g)]).toEqual([2, ['read by Pod report']]);
  });

  test("waits for what reads an earlier version of the store's entry, though no Secret has an earlier name", async () => {
    const ns = await the.namespace();
    async function reading(entry, store = ns) {
      const other = await the.namespace();
      await cluster.put(feed(other, store, entry));
      await the.apply('eso', other, 'db', { data: OLD });
      await the.running(other, 'web', readingEnv('db'), at(0));
      return other;
    }
    await cluster.put(feed(ns, ns, 'prod/DB_v2'));
    await the.apply('eso', ns, 'db', { data: NEW });
    await Promise.all([reading('prod/DB_v3'), reading('test/DB_v1'), reading('prod/DB_v1', `${ns}-other`)]);
    expect(await statusOf(ns)).toBe(0);

    const behind = await Promise.all([reading('prod/DB_v1'), reading('prod/DB')]);
    const { status, stdout } = await rotate(ns);
    const named = [...stdout.matchAll(/--assume (Secret\/\S+)\./g)].map(([, name]) => name);
    expect([status, named.sort()]).toEqual([2, behind.map((other) => `Secret/${other}/db`).sort()]);
    expect(await statusOf(ns, ...named.map((name) => `--assume=${name}`))).toBe(0);
  });

  test('an earlier version still counts after it is restored, and is named after a relabelling', async () => {
    const ns = await the.namespace();
    const ask = (name) => the.ask(['rotation', `${ns}/${name}`]);
    await the.running(ns, 'hashed', readingEnv('app-5g7k8m2bdc'), at(0));
    await later();
    for (const name of ['db-v2', 'app-8m2bdc5g7k', 'mail-2']) await the.apply('me', ns, name, { data: NEW });
    await later();
    for (const name of ['db-v1', 'app-5g7k8m2bdc', 'db-v3']) await the.apply('me', ns, name, { data: OLD });
    for (const name of ['db-v1', 'db-v3', 'mail-1']) await the.running(ns, name, readingEnv(name), at(0));
    expect(await ask('app-8m2bdc5g7k')).toMatchObject(says(2, 'read by Pod hashed'));
    const { status, stdout } = await ask('db-v2');
    expect([status, stdout.match(/read by Pod [\w-]+/g)]).toEqual([2, ['read by Pod db-v1']]);

    expect((await ask('mail-2')).status).toBe(2);
    await the.apply('me', ns, 'mail-2', { data: NEW, labels: { chart: 'b' } });
    expect((await ask('mail-2')).stdout).toMatch(/Not proved[^]*read by Pod mail-1/);
  });

  test('a name that was made later counts as earlier, unless it has a higher number', async () => {
    const ns = await the.namespace();
    const successors = { db: 'db-v2', 'app-5g7k8m2bdc': 'app-8m2bdc5g7k' };
    for (const name of Object.values(successors)) await the.apply('me', ns, name, { data: NEW });
    await later();
    for (const [name, successor] of Object.entries(successors)) {
      await the.apply('me', ns, name, { data: OLD });
      await the.running(ns, name, readingEnv(name), at(0));
      expect(await the.ask(['rotation', `${ns}/${successor}`])).toMatchObject(says(2, `read by Pod ${name}`));
    }
  });

  test('cannot tell if an earlier version is marked for copies that cannot be seen', async () => {
    const ns = await the.namespace();
    await the.apply('me', ns, 'db-v1', { data: OLD, labels: { 'generate.kyverno.io/clone-source': '' } });
    await the.apply('me', ns, 'mail-v1', { data: OLD, annotations: { [`${REFLECTOR}/reflection-allowed`]: 'true' } });
    for (const name of ['db-v2', 'mail-v2']) await the.apply('me', ns, name, { data: NEW });
    expect(await the.ask(['rotation', `${ns}/db-v2`])).toMatchObject(says(2, `For ${ns}/db-v1: It is marked`));
    expect((await the.ask(['rotation', `${ns}/db-v2`, '--assume=Secret/db-v1'])).status).toBe(0);
    const mail = ['rotation', `${ns}/mail-v2`];
    expect([(await the.ask(mail)).status, (await the.ask(mail, await the.teamOf(ns))).status]).toEqual([0, 2]);
  });

  test("waits for Kyverno's clone of an earlier version that has been pruned", async () => {
    const [ns, other] = [await the.namespace(), await the.namespace()];
    const labels = { 'generate.kyverno.io/source-namespace': ns, 'generate.kyverno.io/source-name': 'db-v1' };
    await the.apply('kyverno', other, 'db', { data: OLD, labels });
    await the.running(other, 'web', readingEnv('db'), at(0));
    await the.apply('me', ns, 'db-v2', { data: NEW });
    expect(await the.ask(['rotation', `${ns}/db-v2`])).toMatchObject(says(2, `through its copy ${other}/db`));
  });

  test('a subPath mount may have the old file in a Pod of the same second, and after the Secret was made again', async () => {
    const [ns, again] = [await the.namespace(), await the.namespace()];
    const spec = { ...mounted('db', { subPath: 'password' }), initContainers: [app({ name: 'wait' })] };
    for (const one of [ns, again]) await the.apply('a', one, 'db', { data: OLD });
    await the.call('POST', the.pods(again), workload('Pod', spec, { namespace: again, name: 'web' }));
    const initContainerStatuses = [{ name: 'wait', state: { terminated: { startedAt: at(0), exitCode: 0 } } }];
    await the.call('PATCH', `${the.pods(again)}/web/status`, { status: { initContainerStatuses } });
    await later();
    await the.call('POST', the.pods(ns), workload('Pod', spec, { namespace: ns, name: 'web' }));
    await the.call('DELETE', `${the.secrets(again)}/db`);
    for (const one of [ns, again]) await the.apply('a', one, 'db', { data: NEW });
    await later();
    for (const one of [ns, again]) {
      await the.setStart(one, 'web', at(0));
      expect((await rotate(one, '--format=json')).json).toMatchObject({ containers: [{ doubt: 'old file' }] });
    }
  });

  test('a subPath mount is current in a Pod that came with the Secret', async () => {
    const ns = await the.namespace();
    const spec = mounted('db', { subPath: 'password' });
    await the.apply('a', ns, 'db', { data: OLD });
    await the.call('POST', the.pods(ns), workload('Pod', spec, { namespace: ns }));
    await later();
    await the.setStart(ns, 'web', at(0), 1);
    expect((await rotate(ns)).status).toBe(0);
  });

  test.concurrent.for([
    ['a checksum', { ofPod: { 'checksum/secret': 'b' } }, true],
    ['Reloader', { ofOwner: { 'secret.reloader.stakater.com/reload': 'db' } }, true],
    ['Reloader for another Secret', { ofOwner: { 'secret.reloader.stakater.com/reload': 'mail' } }, false],
    ['nothing', {}, false],
  ])('a subPath mount in a Pod of the very second of the change, restarted by %s', async ([, marks, isCurrent]) => {
    const spec = mounted('db', { subPath: 'password' });
    const ns = await until('a change and a Pod within one second', async () => {
      const namespace = await the.namespace();
      const owner = await the.call(
        'POST',
        `/apis/apps/v1/namespaces/${namespace}/statefulsets`,
        workload('StatefulSet', spec, { namespace, annotations: marks.ofOwner }),
      );
      await the.apply('a', namespace, 'db', { data: OLD });
      await later();
      const changed = await the.apply('a', namespace, 'db', { data: NEW });
      const metadata = { namespace, annotations: marks.ofPod, ownerReferences: [ownerReference(owner)] };
      const pod = await the.call('POST', the.pods(namespace), workload('Pod', spec, metadata));
      return pod.metadata.creationTimestamp === changed.metadata.managedFields[0].time && namespace;
    });
    await later();
    await the.setStart(ns, 'web', at(0));
    const { status, json } = await rotate(ns, '--format=json');
    expect([status === 0, json.containers[0].doubt]).toEqual([isCurrent, isCurrent ? undefined : 'old file']);
  });

  test('a volume is not updated while it lacks a key that it lists, whichever key is asked about', async () => {
    const ns = await the.namespace();
    const items = ['user', 'password'].map((key) => ({ key, path: key }));
    await the.apply('a', ns, 'db', { data: { ...OLD, user: 'app' } });
    await the.running(
      ns,
      'web',
      { ...mounted('db'), volumes: [{ name: 'v', secret: { secretName: 'db', items } }] },
      at(0),
    );
    await the.apply('a', ns, 'db', { data: NEW });
    await later();
    expect((await rotate(ns, '--key=password', '--volume-delay=1s', '--format=json')).json).toMatchObject({
      containers: [{ state: 'behind' }],
    });
  });

  test.for([
    ['an init container that may have copied its file is behind', {}, 1],
    ['a sidecar gets the new file', { restartPolicy: 'Always' }, 0],
  ])('while it still runs, %s', async ([, more, status]) => {
    const ns = await the.namespace();
    const { containers, volumes } = mounted('db');
    const spec = {
      initContainers: [app({ name: 'render', volumeMounts: [...containers[0].volumeMounts, ...shared], ...more })],
      containers: [app({ volumeMounts: shared })],
      volumes: [...volumes, { name: 'rendered', emptyDir: {} }],
    };
    await the.apply('a', ns, 'db', { data: OLD });
    await the.call('POST', the.pods(ns), workload('Pod', spec, { namespace: ns, name: 'web' }));
    const initContainerStatuses = [{ name: 'render', state: { running: { startedAt: at(0) } } }];
    await the.call('PATCH', `${the.pods(ns)}/web/status`, { status: { initContainerStatuses } });
    await later();
    await the.apply('a', ns, 'db', { data: NEW });
    await later();
    expect(await rotate(ns, '--volume-delay=1s')).toMatchObject(says(status, 'web/render'));
  });

  const shared = [{ name: 'rendered', mountPath: '/etc/app' }];
  const sidecar = app({ name: 'proxy', restartPolicy: 'Always', volumeMounts: shared });
  test.for([
    ['is behind if it shares a volume', shared, [], 1],
    ['is behind if it shares one with a sidecar', [], [sidecar], 1],
    ['holds nothing up if it shares none', [], [], 0],
  ])('an init container that read the old value %s', async ([, volumeMounts, sidecars, status]) => {
    const ns = await the.namespace();
    const spec = {
      initContainers: [app({ name: 'render', env: [fromKey('db')], volumeMounts: shared }), ...sidecars],
      containers: [app({ volumeMounts })],
      volumes: [{ name: 'rendered', emptyDir: {} }],
    };
    await the.running(ns, 'web', spec, at(-60));
    const state = { terminated: { exitCode: 0, startedAt: at(-70) } };
    await the.call('PATCH', `${the.pods(ns)}/web/status`, {
      status: { initContainerStatuses: [{ name: 'render', image: 'app', state }] },
    });
    await the.apply('me', ns, 'db');
    expect(await rotate(ns)).toMatchObject(says(status, 'web/render'));
  });

  test('a volume counts once the kubelet has had its time, and not if no kubelet attends to it', async () => {
    const ns = await the.namespace();
    await the.apply('a', ns, 'db', { data: OLD });
    const specs = { plain: mounted('db'), restarted: mounted('db'), sub: mounted('db', { subPath: 'password' }) };
    for (const [name, spec] of Object.entries(specs)) await the.running(ns, name, spec, at(0));
    await the.running(ns, 'deleted', mounted('db'), at(0), { finalizers: ['example.com/hold'] });
    await the.running(ns, 'lost', mounted('db'), at(0));
    await the.call('DELETE', `${the.pods(ns)}/deleted`);
    await the.call('POST', the.pods(ns), workload('Pod', specs.sub, { namespace: ns, name: 'unstarted' }));
    const conditions = [...condition('Ready', 'False').conditions, ...condition('ContainersReady', 'True').conditions];
    await the.call('PATCH', `${the.pods(ns)}/lost/status`, { status: { conditions } });
    await later();
    await the.apply('a', ns, 'db', { data: NEW });
    await later();
    for (const name of ['restarted', 'sub']) await the.setStart(ns, name, at(0), 1);
    await the.running(ns, 'young', specs.sub, at(0));

    const states = async (...flags) => {
      const { containers } = (await rotate(ns, '--format=json', ...flags)).json;
      return Object.fromEntries(containers.map(({ pod, state, doubt }) => [pod, doubt ?? state]));
    };
    const always = { deleted: 'unattended', lost: 'unattended', young: 'current' };
    expect(await states()).toEqual({
      ...always,
      plain: 'file pending',
      restarted: 'file pending',
      sub: 'old file',
      unstarted: 'file pending',
    });
    expect(await states('--volume-delay=1s')).toEqual({
      ...always,
      plain: 'file updated',
      restarted: 'current',
      sub: 'current',
    });
  });

  describe('a Pod that is older than the change', () => {
    const readyAs = (status, lastTransitionTime) => ({ conditions: [{ type: 'Ready', status, lastTransitionTime }] });
    const addNode = (name, status) =>
      the.call('POST', '/api/v1/nodes', { metadata: { name }, status: readyAs(status, at(-3600)) });
    const ask = async (ns, delay, kubeconfig) =>
      (await the.ask(['rotation', `${ns}/db`, '--format=json', `--volume-delay=${delay}`], kubeconfig)).json;
    const states = ({ containers }) => Object.fromEntries(containers.map((one) => [one.pod, one.doubt ?? one.state]));

    test.each([0, 10])('counts only if its node is seen to be ready, among %d more nodes', async (more) => {
      const ns = await the.namespace();
      const steady = Array.from({ length: more + 1 }, (_, index) => `steady-${index}`);
      const conditions = ['Ready', 'ContainersReady'].flatMap((type) => condition(type, 'False').conditions);
      await the.apply('a', ns, 'db', { data: OLD });
      for (const name of [...steady, 'lost', 'gone']) {
        if (name !== 'gone') await addNode(`${ns}-${name}`, name === 'lost' ? 'Unknown' : 'True');
        await the.running(ns, name, { ...mounted('db'), nodeName: `${ns}-${name}` }, at(0));
        await the.call('PATCH', `${the.pods(ns)}/${name}/status`, { status: { conditions } });
      }
      await cluster.put(
        workload('Pod', { ...readingEnv('db'), nodeName: `${ns}-lost` }, { namespace: ns, name: 'idle' }),
      );
      await later();
      await the.apply('a', ns, 'db', { data: NEW });
      await later();

      const each = (pods, state) => Object.fromEntries(pods.map((pod) => [pod, state]));
      expect(states(await ask(ns, '1s'))).toEqual({
        ...each(steady, 'file updated'),
        ...each(['lost', 'gone', 'idle'], 'unattended'),
      });
      const ofTeam = await ask(ns, '1s', await the.teamOf(ns));
      expect(states(ofTeam)).toEqual(each([...steady, 'lost', 'gone'], 'node unread'));
      expect(ofTeam.notProved).toContainEqual(expect.stringContaining('Nodes could not be listed'));
    });

    test('has to wait anew when its node comes back, and what started until then is in doubt', async () => {
      const ns = await the.namespace();
      const team = await the.teamOf(ns);
      const [env, sub] = [readingEnv('db'), mounted('db', { subPath: 'password' })];
      await addNode(ns, 'True');
      await the.apply('a', ns, 'db', { data: OLD });
      for (const [name, spec] of Object.entries({
        plain: mounted('db'),
        env,
        sub,
        rebooted: env,
        rebootedBefore: env,
        crashing: sub,
      }))
        await the.running(ns, name.toLowerCase(), { ...spec, nodeName: ns }, at(0));
      await later();
      await the.apply('a', ns, 'db', { data: NEW });
      await later();
      const report = (name, state, lastState) =>
        the.call('PATCH', `${the.pods(ns)}/${name}/status`, {
          status: { containerStatuses: [{ name: 'app', image: 'app', restartCount: 1, state, lastState }] },
        });
      const running = { running: { startedAt: at(0) } };
      for (const name of ['env', 'sub']) await report(name, running);
      for (const [name, finishedAt] of Object.entries({ rebooted: at(0), rebootedBefore: at(-600) }))
        await report(name.toLowerCase(), running, { terminated: { reason: 'Unknown', exitCode: 255, finishedAt } });
      await report('crashing', { waiting: { reason: 'CrashLoopBackOff' } });
      expect(await ask(ns, '1s')).toMatchObject({ verdict: 'complete' });

      // The Pods have been reported on, and the Node not yet.
      await the.call('PATCH', `/api/v1/nodes/${ns}/status`, { status: readyAs('Unknown', at(-60)) });
      expect(states(await ask(ns, '1s'))).toMatchObject({ env: 'cut off', rebooted: 'current' });

      // A node's clock may be ahead, which keeps this test from depending on its own speed.
      const status = readyAs('True', at(60));
      for (const path of [`/api/v1/nodes/${ns}`, `${the.pods(ns)}/plain`])
        await the.call('PATCH', `${path}/status`, { status });
      expect(states(await ask(ns, '1s'))).toEqual({
        plain: 'file pending',
        env: 'cut off',
        sub: 'cut off',
        rebooted: 'current',
        rebootedbefore: 'cut off',
        crashing: 'file pending',
      });
      expect(states(await ask(ns, '1s', team))).toMatchObject({ plain: 'file pending' });
    });

    test('leaves a new Pod in doubt too, if that started as its node came back', async () => {
      const ns = await the.namespace();
      await addNode(ns, 'True');
      await the.apply('a', ns, 'db', { data: OLD });
      await the.apply('a', ns, 'db', { data: NEW });
      await later();
      await the.running(ns, 'new', { ...readingEnv('db'), nodeName: ns }, at(0));
      const after = async (seconds) => {
        await the.call('PATCH', `/api/v1/nodes/${ns}/status`, { status: readyAs('True', at(seconds)) });
        return states(await ask(ns, '2m')).new;
      };
      expect([await after(-3600), await after(0), await after(60), await after(600)]).toEqual([
        'current',
        'cut off',
        'cut off',
        'current',
      ]);
    });

    test('has a projected volume updated only while that has all of its sources', async () => {
      const ns = await the.namespace();
      const configMap = (name, data) => objectOf('v1', 'ConfigMap', ns, name, { data });
      const others = {
        whole: { configMap: { name: 'ca', items: [{ key: 'crt', path: 'crt' }] } },
        optional: { configMap: { name: 'absent', optional: true } },
        'no-map': { configMap: { name: 'absent' } },
        'no-secret': { secret: { name: 'absent' } },
        'no-key': { configMap: { name: 'ca', items: [{ key: 'other', path: 'other' }] } },
        bundle: { clusterTrustBundle: { name: 'ca', path: 'ca' } },
        'optional-bundle': { clusterTrustBundle: { name: 'ca', path: 'ca', optional: true } },
      };
      const projecting = (other, mount) => ({
        ...mounted('db', mount),
        nodeName: ns,
        volumes: [{ name: 'v', projected: { sources: [{ secret: { name: 'db' } }, other] } }],
      });
      await addNode(ns, 'True');
      await cluster.put(configMap('ca', { crt: CANARY }));
      await the.apply('a', ns, 'db', { data: OLD });
      for (const [name, other] of Object.entries(others)) await the.running(ns, name, projecting(other), at(0));
      await the.running(ns, 'restarted', projecting(others['no-map'], { subPath: 'password' }), at(0));
      const beside = { name: 'w', projected: { sources: [{ configMap: { name: 'db' } }, others['no-map']] } };
      const plain = mounted('db');
      await the.running(ns, 'namesake', { ...plain, nodeName: ns, volumes: [...plain.volumes, beside] }, at(0));
      await later();
      await the.apply('a', ns, 'db', { data: NEW });
      await later();
      await the.setStart(ns, 'restarted', at(0));

      const answer = await ask(ns, '1s');
      expect(states(answer)).toEqual({
        whole: 'file updated',
        optional: 'file updated',
        namesake: 'file updated',
        'no-map': 'source missing',
        'no-secret': 'source missing',
        'no-key': 'source missing',
        bundle: 'source unread',
        'optional-bundle': 'file updated',
        restarted: 'source missing',
      });
      expect(answer.containers.flatMap(({ restart }) => restart ?? [])).toEqual([]);
      const { stdout } = await rotate(ns);
      for (const advice of ['service account that is missing', 'one could not be read'])
        expect(stdout).toContain(advice);
      const withoutMaps = await the.teamOf(ns, ['secrets', 'pods']);
      expect(states(await ask(ns, '1s', withoutMaps))).toMatchObject({ whole: 'source unread' });

      await cluster.put(configMap('absent', {}));
      await later();
      expect(states(await ask(ns, '1s'))).toMatchObject({ 'no-map': 'file updated', restarted: 'old file' });
    });

    test('has a projected volume with a token updated only while the service account exists', async () => {
      const ns = await the.namespace();
      const token = { serviceAccountToken: { path: 'token' } };
      const labels = { downwardAPI: { items: [{ path: 'labels', fieldRef: { fieldPath: 'metadata.labels' } }] } };
      const projecting = (other, serviceAccountName) => ({
        ...mounted('db'),
        serviceAccountName,
        nodeName: ns,
        volumes: [{ name: 'v', projected: { sources: [{ secret: { name: 'db' } }, other] } }],
      });
      await addNode(ns, 'True');
      await the.apply('a', ns, 'db', { data: OLD });
      await the.running(ns, 'present', projecting(token, 'default'), at(0));
      await the.running(ns, 'gone', projecting(token, 'web'), at(0));
      await the.running(ns, 'no-token', projecting(labels, 'web'), at(0));
      await later();
      await the.apply('a', ns, 'db', { data: NEW });
      await later();

      const expected = { present: 'file updated', gone: 'source missing', 'no-token': 'file updated' };
      expect(states(await ask(ns, '1s'))).toEqual(expected);
      const withoutAccounts = await the.teamOf(ns, ['secrets', 'pods']);
      expect(states(await ask(ns, '1s', withoutAccounts))).toMatchObject({ present: 'source unread' });

      await cluster.put(objectOf('v1', 'ServiceAccount', ns, 'web', {}));
      expect(states(await ask(ns, '60s'))).toMatchObject({ gone: 'file pending' });
      await later();
      expect(states(await ask(ns, '1s'))).toMatchObject({ gone: 'file updated' });
    });

    test('is current on a node that joined after the change', async () => {
      const ns = await the.namespace();
      await cluster.put(workload('Pod', { ...readingEnv('db'), nodeName: ns }, { namespace: ns, name: 'web' }));
      await later();
      await the.apply('a', ns, 'db', { data: NEW });
      await later();
      await the.call('POST', '/api/v1/nodes', { metadata: { name: ns }, status: readyAs('True', at(0)) });
      await the.setStart(ns, 'web', at(0));
      expect(await statusOf(ns)).toBe(0);
    });
  });

  test('a Pod that came with a new name is current however quickly it starts', async () => {
    const ns = await the.namespace();
    for (const name of ['db-h2t6m9c4kf', 'mail']) {
      const { metadata } = await the.apply('a', ns, name, { data: NEW });
      await the.running(ns, name, readingEnv(name), metadata.creationTimestamp);
    }
    expect((await the.ask(['rotation', `${ns}/db-h2t6m9c4kf`])).status).toBe(0);
    expect((await the.ask(['rotation', `${ns}/mail`])).status).toBe(2);
  });

  test('a container between two runs may get the value of a Secret that was deleted', async () => {
    const ns = await the.namespace();
    const containerStatuses = [{ name: 'app', image: 'app', restartCount: 3, state: { waiting: {} } }];
    const specs = { sealed: readingEnv('sealed'), db: mounted('db', { subPath: './password' }) };
    for (const [name, spec] of Object.entries(specs)) {
      await cluster.put(workload('Pod', spec, { namespace: ns, name }));
      await the.call('PATCH', `${the.pods(ns)}/${name}/status`, { status: { phase: 'Running', containerStatuses } });
    }
    await later();
    await the.apply('a', ns, 'sealed', { data: NEW, immutable: true });
    await the.apply('a', ns, 'db', { data: NEW });
    expect(await the.ask(['rotation', `${ns}/sealed`])).toMatchObject(says(1, 'a new name'));
    expect(await rotate(ns, '--key=password')).toMatchObject(says(1, 'file pending'));
  });

  test('with --since, a Secret that is younger than its Pod was made again, unless the Pod came with what makes it', async () => {
    const ns = await the.namespace();
    const [longAgo, names] = [at(-60), ['db', 'db-v2', 'fed-v2', 'late-v2']];
    const feeding = (name) => ({ ...feed(ns, ns, name, { syncedAt: at(0) }), metadata: { namespace: ns, name } });
    await cluster.put(feeding('fed-v2'));
    for (const name of names)
      await cluster.put(workload('Pod', mounted(name, { subPath: 'password' }), { namespace: ns, name }));
    await later();
    const afterPods = at(0);
    await later();
    await cluster.put(feeding('late-v2'));
    for (const name of names) await the.apply('a', ns, name, { data: NEW });
    await later();
    for (const name of names) await the.setStart(ns, name, at(0));
    async function stateOf(name, ...flags) {
      const { json } = await the.ask(['rotation', `${ns}/${name}`, '--format=json', ...flags]);
      return json.containers.map(({ doubt, state }) => doubt ?? state).join();
    }
    expect(await Promise.all(names.map((name) => stateOf(name, `--since=${longAgo}`)))).toEqual([
      'old file',
      'old file',
      'current',
      'old file',
    ]);
    expect([await stateOf('db'), await stateOf('fed-v2', `--since=${afterPods}`)]).toEqual(['current', 'old file']);
  });

  test('a restart does not show that a new immutable version had an earlier value', async () => {
    const ns = await the.namespace();
    await cluster.put(workload('Pod', readingEnv('db-v2'), { namespace: ns, name: 'web' }));
    await later();
    await the.apply('a', ns, 'db-v2', { data: NEW, immutable: true });
    await later();
    await the.setStart(ns, 'web', at(0), 1);
    expect(await the.ask(['rotation', `${ns}/db-v2`])).toMatchObject(says(2, 'replace the Pods that waited'));
  });

  test('a container that needs a key which has been removed is behind', async () => {
    const ns = await the.namespace();
    await the.apply('a', ns, 'db', { data: { user: 'app' } });
    await later();
    await the.running(ns, 'web', readingEnv('db'), at(0));
    expect(await statusOf(ns)).toBe(1);
  });

  test('never says yes for an immutable Secret that is younger than what uses it, and advises a new name', async () => {
    const ns = await the.namespace();
    await cluster.put(workload('ReplicaSet', mounted('db'), { namespace: ns }));
    await the.running(ns, 'old', mounted('db'), at(0));
    await later();
    await the.apply('a', ns, 'db', { data: NEW, immutable: true });
    await later();
    await the.setStart(ns, 'old', at(0), 1);
    await the.running(ns, 'new', mounted('db'), at(0));
    const { json } = await rotate(ns, '--format=json');
    expect(json).toMatchObject({ verdict: 'behind', advice: [expect.stringContaining('a new name')] });
    expect(json.containers.map(({ pod, state, restart }) => [pod, state, restart])).toEqual([
      ['new', 'unknown', undefined],
      ['old', 'behind', undefined],
    ]);
    await the.call('DELETE', `${the.pods(ns)}/old`);
    expect(await statusOf(ns)).toBe(2);
    await the.call('DELETE', `/apis/apps/v1/namespaces/${ns}/replicasets/web`);
    expect(await statusOf(ns)).toBe(0);
  });

  test("does not believe a start in the future, and warns before a bare Pod's replacement", async () => {
    const ns = await the.namespace();
    await the.apply('a', ns, 'db');
    await the.running(ns, 'web', readingEnv('db'), at(3600));
    const { status, stdout } = await rotate(ns);
    expect([status, stdout]).toEqual([
      2,
      expect.stringMatching(/clock is wrong[^]*replace --force.*deletes the Pod first/),
    ]);
  });

  test('counts the Pods that mount what the CSI driver makes the Secret from', async () => {
    const ns = await the.namespace();
    await the.apply('driver', ns, 'db');
    await cluster.put(
      objectOf('secrets-store.csi.x-k8s.io/v1', 'SecretProviderClass', ns, 'vault', {
        spec: { secretObjects: [{ secretName: 'db' }] },
      }),
    );
    const volumes = [
      { name: 'v', csi: { driver: 'secrets-store.csi.k8s.io', volumeAttributes: { secretProviderClass: 'vault' } } },
    ];
    await the.running(ns, 'web', { ...mounted('db', { subPath: 'password' }), volumes }, at(-60));
    expect(await rotate(ns)).toMatchObject(says(1, 'web/app'));
  });
});
