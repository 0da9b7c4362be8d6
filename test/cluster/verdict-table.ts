import { beforeAll, describe, expect, test } from 'vitest';
import { MARKER } from '../../src/kinds/last-applied.ts';
import { flagsOf, WRITERS } from '../harness/kubectl.ts';
import {
  CANARY,
  encoded,
  fluxLabels,
  kustomization,
  LAST_APPLIED,
  leaksIn,
  secret,
  SOPS,
  token,
  tracking,
} from '../harness/manifests.ts';
import { must } from '../harness/processes.ts';

const { argo, impersonated, flux, helmController, externalSecrets, velero, person } = WRITERS;
const argoServerSide = { ...argo, serverSide: true };

/** The policy that the table assumes. Secrets named old-* get in first, as if from before the webhook. */
export const TABLE_POLICY = {
  allowlist: [
    { rules: ['gitops-string-data'], names: ['repo-*'], keys: ['url', 'type'], reason: 'Repository addresses' },
    { rules: ['gitops-string-data'], names: ['lapsed'], reason: 'Migration', expires: '2020-01-01' },
    { rules: ['gitops-string-data'], names: ['old-*'], groups: ['before-secretgate'], reason: 'Set-up' },
    { rules: ['legacy-token'], names: ['old-*'], groups: ['before-secretgate'], reason: 'Set-up' },
  ],
};
const EARLIER = ['--as-group', 'before-secretgate'];

/** What kubectl showed, as `deny rule` or `allow rule...`, with the rules of any warnings. */
export function verdictOf({ status, stderr }) {
  const rulesIn = (pattern) => [...stderr.matchAll(pattern)].map((match) => match[1]);
  if (status === 0) return ['allow', ...rulesIn(/^Warning: \[([a-z-]+)\]/gm)].join(' ');
  return stderr.includes('denied the request') ? ['deny', ...rulesIn(/\[([a-z-]+)\] Secret \S+\//g)].join(' ') : stderr;
}

/** The verdicts that must hold however the webhook is installed. */
export function verdictTable(clusterOf) {
  let cluster, ns;
  beforeAll(async () => {
    cluster = clusterOf();
    ns = await cluster.namespace();
    await cluster.put(kustomization(ns, 'plain'), kustomization(ns, 'sops', SOPS));
  });

  const stringData = { password: CANARY };
  const changed = { password: 'changed' };
  const apply = async (writer, name, fields, ...flags) =>
    verdictOf(await cluster.apply(writer, secret(ns, name, fields), ...flags));
  const create = async (writer, object) => verdictOf(await cluster.kubectl(['create', ...flagsOf(writer)], object));
  // As a controller creates: unlike `kubectl create`, this leaves a last-applied annotation as it is.
  const post = async ({ user, manager = '' }, object) =>
    verdictOf(
      await cluster.kubectl(
        ['create', '--raw', `/api/v1/namespaces/${ns}/secrets?fieldManager=${manager}`, '--as', user],
        object,
      ),
    );
  const patch = async (writer, name, body) =>
    verdictOf(
      await cluster.kubectl([
        'patch',
        'secret',
        name,
        '-n',
        ns,
        '--type=merge',
        '-p',
        JSON.stringify(body),
        ...flagsOf(writer),
      ]),
    );
  const existing = (writer, name, fields) => must(cluster.apply(writer, secret(ns, name, fields), ...EARLIER));
  const stored = (name) => cluster.get('secret', ns, name);

  describe('a new Secret', () => {
    test.each([
      ['Argo CD, client-side', argo, []],
      ['Argo CD, server-side', argoServerSide, []],
      ['Argo CD, in a dry run', argo, ['--dry-run=server']],
      ['Argo CD, impersonating another account', impersonated, []],
      ['Argo CD, known by its account alone', { user: argo.user }, []],
      ['helm-controller', helmController, []],
    ])('with stringData from %s is denied', async (_, writer, flags) => {
      expect(await apply(writer, 'db', { stringData }, ...flags)).toBe('deny gitops-string-data');
      expect(await stored('db')).toBeUndefined();
    });

    test('is denied with a 403 that names the rule, the app, the key and the way out', async () => {
      const { stderr } = await cluster.apply(argo, secret(ns, 'db', { stringData, annotations: tracking(ns, 'db') }));
      expect(stderr).toContain('Error from server (Forbidden)');
      expect(stderr).toContain(
        `[gitops-string-data] Secret ${ns}/db: Argo CD app "shop" sets key "password" through stringData. If that value is in Git, rotate it. Use an ExternalSecret or SealedSecret, or add an allowlist entry. See: secretgate rules gitops-string-data`,
      );
      expect(leaksIn(stderr)).toEqual([]);
    });

    test.each([
      ['values', 'plain', stringData, 'deny gitops-untraced-value'],
      ['values, when it does not exist', 'missing', stringData, 'deny gitops-untraced-value'],
      ['no values', 'plain', { token: '' }, 'allow'],
      ['an empty password', 'plain', { password: '' }, 'allow malformed-value'],
      ['values, when it decrypts', 'sops', stringData, 'allow gitops-inline-data'],
    ])('from a Flux Kustomization with %s', async (_, name, data, verdict) => {
      expect(await apply(flux, 'flux', { labels: fluxLabels(ns, name), data }, '--dry-run=server')).toBe(verdict);
    });

    test('with data from Argo CD passes, even if an annotation mentions stringData', async () => {
      expect(await apply(argo, 'inline', { data: stringData, annotations: { note: '"stringData"' } })).toBe(
        'allow gitops-inline-data',
      );
    });

    test('with stringData from a person passes, and its annotation is scrubbed', async () => {
      expect(await apply(person, 'mine', { stringData, data: { other: CANARY } })).toBe('allow');
      const { data, metadata } = await stored('mine');
      expect(data).toEqual(encoded({ password: CANARY, other: CANARY }));
      expect(JSON.parse(metadata.annotations[LAST_APPLIED])).toMatchObject({
        stringData: { password: MARKER },
        data: { other: MARKER },
      });
      expect(await apply(person, 'mine', { stringData })).toBe('allow');
      expect((await stored('mine')).data).toEqual(encoded(stringData));
    });

    test.each([person, { ...person, serverSide: true }])(
      'with stringData and its own tracking id is denied to %j',
      async (writer) => {
        expect(await apply(writer, 'tracked', { stringData, annotations: tracking(ns, 'tracked') })).toBe(
          'deny gitops-string-data',
        );
      },
    );

    test("with another Secret's tracking id passes", async () => {
      expect(await apply(person, 'copied', { stringData, annotations: tracking(ns, 'original') })).toBe('allow');
    });

    test("from External Secrets passes with its parent's labels and annotation", async () => {
      const parent = { kind: 'ExternalSecret', metadata: { name: 'eso', namespace: ns }, spec: { stringData: {} } };
      const annotations = { [LAST_APPLIED]: JSON.stringify(parent), ...tracking(ns, 'eso') };
      expect(
        await post(
          externalSecrets,
          secret(ns, 'eso', { data: stringData, labels: fluxLabels(ns, 'plain'), annotations }),
        ),
      ).toBe('allow');
    });

    test("that an operator applies with its parent's Flux labels passes", async () => {
      const operator = { ...externalSecrets, serverSide: true };
      expect(await apply(operator, 'child', { data: stringData, labels: fluxLabels(ns, 'plain') })).toBe('allow');
    });

    test('that Velero restores with its old annotations passes', async () => {
      const annotations = {
        ...tracking(ns, 'restored'),
        [LAST_APPLIED]: JSON.stringify(secret(ns, 'restored', { stringData })),
      };
      expect(await post(velero, secret(ns, 'restored', { data: stringData, annotations }))).toBe('allow');
    });

    test.each([
      ['is a Helm release record', 'sh.helm.release.v1.shop.v1', { release: 'x' }, 'allow'],
      ['borrows only the type of one', 'borrowed', { release: 'x' }, 'deny gitops-string-data'],
      [
        'has a key more than one',
        'sh.helm.release.v1.shop.v2',
        { release: 'x', password: 'y' },
        'deny gitops-string-data',
      ],
    ])('that %s', async (_, name, values, verdict) => {
      expect(await apply(helmController, name, { type: 'helm.sh/release.v1', stringData: values })).toBe(verdict);
    });

    test.each([
      ['is allowlisted', 'repo-a', { url: 'x', type: 'git' }, 'allow'],
      ['has an expired entry', 'lapsed', stringData, 'deny gitops-string-data'],
      ['has one key more than its entry lists', 'repo-b', { url: 'x', password: 'y' }, 'deny gitops-string-data'],
    ])('that %s', async (_, name, values, verdict) => {
      expect(await apply(argo, name, { stringData: values })).toBe(verdict);
    });

    test('that is a legacy token is denied', async () => {
      expect(await create(person, token(ns, 'robot'))).toBe('deny legacy-token');
    });

    test('that is immutable gets a warning unless its name is versioned or generated', async () => {
      expect(await apply(person, 'signing', { immutable: true, data: stringData })).toBe('allow immutable-unversioned');
      expect(await apply(person, 'signing-v2', { immutable: true, data: stringData })).toBe('allow');
      expect(
        await create(person, secret(ns, undefined, { immutable: true, metadata: { generateName: 'signing-' } })),
      ).toBe('allow');
    });

    test('that still holds a placeholder gets a warning', async () => {
      const data = { password: '<path:kv/data/db#password>' };
      expect(await apply(argo, 'unresolved', { data })).toBe('allow gitops-inline-data unresolved-placeholder');
    });
  });

  describe('an existing Secret', () => {
    test.each([
      ['client', argo],
      ['server', argoServerSide],
    ])('applied %s-side keeps working, until the source changes a value', async (side, writer) => {
      const name = `old-${side}`;
      const fields = { stringData, annotations: tracking(ns, name), metadata: { finalizers: ['example.com/hold'] } };
      await existing(writer, name, fields);
      expect(await apply(writer, name, fields)).toBe('allow');
      expect(await apply(writer, name, { ...fields, labels: { tier: 'db' } })).toBe('allow');
      expect(await patch(argo, name, { metadata: { finalizers: null } })).toBe('allow');
      expect(await patch(person, name, {})).toBe('allow');
      expect(await patch(person, name, { stringData: { password: 'rotated' } })).toBe('allow');
      expect(await apply(writer, name, { ...fields, stringData: changed })).toBe('deny gitops-string-data');
    });

    describe.each([
      ['client-side to server-side', argo, argoServerSide],
      ['server-side to client-side', argoServerSide, argo],
    ])('when its source moves from %s apply', (title, before, after) => {
      const name = (suffix) => `old-${title.slice(0, 6)}-${suffix}`;

      test.each([
        ['stringData', 'a'],
        ['data', 'b'],
      ])('is denied a change from %s to stringData', async (field, suffix) => {
        await existing(before, name(suffix), { [field]: stringData });
        expect(await apply(after, name(suffix), { stringData: changed })).toBe('deny gitops-string-data');
      });

      test('may move to data while the stale trace remains', async () => {
        await existing(before, name('c'), { stringData });
        expect(await apply(after, name('c'), { data: changed })).toBe('allow gitops-inline-data');
      });
    });

    test('may be moved to data by its source', async () => {
      await existing(argo, 'old-moved', { stringData });
      expect(await apply(argo, 'old-moved', { data: changed })).toBe('allow gitops-inline-data');
    });

    test("may be adopted with data while a person's annotation remains", async () => {
      await existing(person, 'adopted', { stringData });
      expect(await patch(argo, 'adopted', { data: encoded(changed) })).toBe('allow gitops-inline-data');
    });

    test.each([
      [
        'an immutable value',
        'old-frozen-v1',
        { immutable: true },
        { immutable: true, stringData: changed },
        'gitops-string-data',
      ],
      ['the type', 'old-typed', {}, { type: 'example.com/other', stringData }, 'gitops-string-data'],
      [
        'immutable to false',
        'old-thawed-v1',
        { immutable: true },
        { immutable: false, stringData },
        'gitops-string-data',
      ],
      ['a mutable value', 'old-mutable', {}, { stringData: changed }, 'gitops-string-data'],
    ])('survives a forced apply that changes %s', async (_, name, before, after, rule) => {
      await existing(argo, name, { ...before, stringData });
      const { metadata } = await stored(name);
      expect(await apply(argo, name, after, '--force')).toBe(`deny ${rule}`);
      expect(await stored(name)).toMatchObject({ metadata: { uid: metadata.uid }, data: encoded(stringData) });
    });

    test('survives being forced into a legacy token', async () => {
      await existing(person, 'becoming', { data: stringData });
      expect(verdictOf(await cluster.apply(person, token(ns, 'becoming'), '--force'))).toBe('deny legacy-token');
      expect((await stored('becoming')).type).toBe('Opaque');
    });

    test('is replaced by a forced apply whose re-create may pass', async () => {
      await existing(argo, 'old-replaced-v1', { immutable: true, stringData });
      expect(await apply(argo, 'old-replaced-v1', { immutable: true, data: changed }, '--force')).toBe(
        'allow gitops-inline-data',
      );
      expect((await stored('old-replaced-v1')).data).toEqual(encoded(changed));
    });

    test('is not overwritten by its own scrubbed annotation', async () => {
      await existing(person, 'scrubbed', { stringData });
      const copy = JSON.parse((await stored('scrubbed')).metadata.annotations[LAST_APPLIED]);
      expect(verdictOf(await cluster.apply(person, copy))).toBe('deny redacted-value');
      expect(await patch(person, 'scrubbed', { data: { password: MARKER } })).toBe('deny redacted-value');
    });

    test('of 1 MiB can be updated', async () => {
      const large = (letter) => ({ data: { blob: letter.repeat(1024 * 1024 - 100) } });
      expect(await apply(argoServerSide, 'large', large('a'))).toBe('allow gitops-inline-data');
      expect(await apply(argoServerSide, 'large', large('b'))).toBe('allow gitops-inline-data');
    });

    test('that is a legacy token is filled in by Kubernetes, and cannot be minted again', async () => {
      await cluster.put({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace: ns, name: 'robot' } });
      await must(cluster.apply(person, token(ns, 'old-token', 'robot'), ...EARLIER));
      await expect.poll(async () => (await stored('old-token')).data?.token).toBeTruthy();
      expect(await patch(person, 'old-token', { metadata: { labels: { tier: 'ci' } } })).toBe('allow');
      expect(await patch(person, 'old-token', { data: null })).toBe('deny legacy-token');
      const annotations = { 'kubernetes.io/service-account.name': 'default' };
      expect(await patch(person, 'old-token', { metadata: { annotations } })).toBe('deny legacy-token');
    });
  });
}
