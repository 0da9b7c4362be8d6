import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { mutate, validate } from '../../src/admission/admit.ts';
import { parseReview } from '../../src/admission/review.ts';
import { NO_CLUSTER } from '../../src/cluster/lookups.ts';
import { MARKER } from '../../src/kinds/last-applied.ts';
import { choiceOf } from '../../src/policy/enforcement.ts';
import { withLabels } from '../../src/policy/policy.ts';
import { RULES } from '../../src/rules/index.ts';
import { startControlPlane } from '../harness/control-plane.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { fluxLabels, LAST_APPLIED, objectOf, secret, token, tracking } from '../harness/manifests.ts';
import { must } from '../harness/processes.ts';
import { registerRecorder } from '../harness/register.ts';
import { installRelease } from '../harness/release.ts';
import { policyOf } from '../harness/reviews.ts';
import { onCluster } from '../harness/suite.ts';
import { verdictOf } from './verdict-table.ts';

const { argo, externalSecrets, helmController, person } = WRITERS;
const HOSTILE = 'x") || true || ("\\E.+[$ {{ fail "a" }} \'é\u{1F511}';

const POLICY = {
  rules: { 'immutable-unversioned': 'deny' },
  namespaceModes: [
    { namespaces: ['sand*', HOSTILE], mode: 'warn' },
    { namespaces: ['listed'], level: 'strict', rules: { 'gitops-string-data': 'warn', 'legacy-token': 'record' } },
  ],
  namespaceLabels: true,
  requirements: [{ namespaces: ['required', 'sandbox', HOSTILE], origins: ['external-secret'] }],
  gitopsSources: [{ name: 'pipeline', users: [HOSTILE], groups: ['robots-*'], fieldManagers: [HOSTILE, 'deploy.*'] }],
  protectedSecrets: [{ namespaces: ['shop'], names: ['a*', HOSTILE] }],
};

const LABELS = {
  shop: {},
  sandbox: {},
  listed: { 'secretgate/mode': 'warn' },
  required: { 'secretgate/mode': 'warn' },
  tight: { 'secretgate/level': 'strict' },
};

const pick = fc.constantFrom;
const values = fc.dictionary(pick('a', 'b', 'release', 'token'), pick('1', '2', '3', 'sesame', '', '${A}', MARKER), {
  maxKeys: 2,
  noNullPrototype: true,
});
const step = fc.record({
  how: pick('client-side', 'client-side', 'server-side', 'server-side', 'patch', 'replace', 'relabel', 'delete'),
  writer: pick(
    ...Object.values(WRITERS),
    person,
    person,
    { ...person, manager: HOSTILE },
    { ...person, manager: 'deploy.v2' },
    { ...person, group: 'robots-1' },
  ),
  namesManager: pick(true, true, true, false),
  field: pick('data', 'stringData', 'stringData'),
  values,
  type: pick(...Array(8).fill(undefined), 'kubernetes.io/service-account-token', 'helm.sh/release.v1'),
  immutable: pick(...Array(6).fill(undefined), true, false),
  mark: pick('none', 'tracking', 'tracking', 'foreign', 'flux', 'fleet', 'protected'),
  account: pick('one', 'two'),
  owner: pick(undefined, undefined, undefined, 'SealedSecret', 'Widget'),
});
const life = fc.record({
  namespace: pick('shop', 'kube-system', ...Object.keys(LABELS)),
  name: pick('a', 'b', 'sh.helm.release.v1.a'),
  steps: fc.array(step, { minLength: 3, maxLength: 6 }),
});

function manifestOf(namespace, name, { field, values, type, immutable, mark, account, owner }) {
  const annotations = {
    tracking: tracking(namespace, name),
    foreign: tracking(namespace, 'other'),
    fleet: { 'objectset.rio.cattle.io/id': 'a' },
  }[mark];
  const labels = { flux: fluxLabels(namespace, 'apps'), protected: { 'secretgate/protected': 'true' } }[mark];
  return secret(namespace, name, {
    metadata: {
      ownerReferences: owner && [
        { apiVersion: 'bitnami.com/v1alpha1', kind: owner, name: account, uid: owner + account },
      ],
    },
    [field]: values,
    type,
    immutable,
    labels,
    annotations: { ...annotations, 'kubernetes.io/service-account.name': account },
  });
}

onCluster("the chart's filter", () => {
  let cluster, release;
  beforeAll(async () => {
    cluster = await startControlPlane();
    for (const [name, labels] of Object.entries(LABELS))
      await cluster.put(objectOf('v1', 'Namespace', undefined, name, { metadata: { labels } }));
    release = await installRelease(cluster, { policy: POLICY });
    await release.startReplica();
    await release.settled();
  });
  afterAll(() => Promise.all([release?.stopAll(), cluster?.stop()]));

  test('sends no ordinary Secret to the webhook', async () => {
    const before = await release.metric('admission_reviews_total');
    const data = { 'tls.crt': 'a', 'tls.key': 'b' };
    const certManager = { user: person.user, manager: 'cert-manager-certificates-issuing', serverSide: true };
    for (const crt of ['a', 'renewed'])
      await must(
        cluster.apply(
          certManager,
          secret('shop', 'tls', { type: 'kubernetes.io/tls', data: { ...data, 'tls.crt': crt } }),
        ),
      );
    const annotations = {
      ...tracking('shop', 'parent'),
      [LAST_APPLIED]: '{"kind":"ExternalSecret","spec":{"secretStoreRef":{"kind":"SecretStore"}}}',
    };
    const child = secret('shop', 'child', { data, annotations, labels: fluxLabels('shop', 'apps') });
    expect(
      (
        await cluster.api('POST', `/api/v1/namespaces/shop/secrets?fieldManager=${externalSecrets.manager}`, child, {
          as: externalSecrets.user,
        })
      ).status,
    ).toBe(201);
    await must(
      cluster.apply(
        helmController,
        secret('shop', 'sh.helm.release.v1.shop.v1', { type: 'helm.sh/release.v1', data: { release: 'x' } }),
      ),
    );
    await must(cluster.kubectl(['label', 'secret', 'child', '-n', 'shop', 'tier=db', '--as', argo.user]));
    await must(cluster.kubectl(['delete', 'secret', 'child', '-n', 'shop']));
    expect(await release.metric('admission_reviews_total')).toBe(before);

    await cluster.apply(person, token('shop', 'robot'));
    expect(await release.metric('admission_reviews_total')).toBe(before + 1);
  });

  test("treats the policy's text as text", async () => {
    const write = async (manager) =>
      verdictOf(await cluster.apply({ ...person, manager }, secret('shop', 'text', { data: { a: manager } })));
    expect(await write(HOSTILE)).toBe('allow gitops-inline-data');
    const before = await release.metric('admission_reviews_total');
    for (const manager of ['x', 'deploy-v2', HOSTILE.replace('.+', 'aa')]) expect(await write(manager)).toBe('allow');
    expect(await release.metric('admission_reviews_total')).toBe(before);
  });

  test('copes with 20,000 keys, and still finds the marker among them', async () => {
    const data = Object.fromEntries(Array.from({ length: 20_000 }, (_, key) => [`k${key}`, 'eA==']));
    const create = (more) =>
      cluster.api('POST', '/api/v1/namespaces/shop/secrets?dryRun=All', {
        metadata: { name: 'many' },
        data: { ...data, ...more },
      });
    expect((await create({})).status).toBe(201);
    expect((await create({ z: MARKER })).text).toContain('[redacted-value]');
  });

  test.each(RULES.filter(({ example }) => example))('sends the example of $id', async ({ id, example }) => {
    const { stored, applied, fieldManager = 'person' } = example;
    const path = `/api/v1/namespaces/sandbox/secrets/${id}`;
    if (stored) await cluster.put({ ...secret('sandbox', id, stored), data: stored.data });
    const manifest = { ...secret('sandbox', id, applied), data: applied.data };
    const { headers } = await cluster.api('PATCH', `${path}?force=true&fieldManager=${fieldManager}`, manifest, {
      headers: { 'content-type': 'application/apply-patch+yaml' },
    });
    expect(headers.warning).toContain(`[${id}]`);
  });

  describe('beside an unfiltered recorder', () => {
    let recorder;
    beforeAll(async () => {
      recorder = await registerRecorder(cluster);
    });
    afterAll(() => recorder.stop());

    async function perform(namespace, name, chosen) {
      const { how, writer, namesManager } = chosen;
      const manifest = manifestOf(namespace, name, chosen);
      const manager = namesManager || how === 'server-side' ? (writer.manager ?? `kubectl-${how}`) : '';
      const collection = `/api/v1/namespaces/${namespace}/secrets`;
      const send = (method, path, body, type) => {
        const headers = {
          ...(type && { 'content-type': type }),
          ...(writer.group && { 'impersonate-group': writer.group }),
        };
        return cluster.api(
          method,
          `${path}?force=${how === 'server-side' || ''}&fieldManager=${encodeURIComponent(manager)}`.replace(
            'force=&',
            '',
          ),
          body,
          { as: writer.user, headers },
        );
      };
      const path = `${collection}/${name}`;
      if (how === 'server-side') return send('PATCH', path, manifest, 'application/apply-patch+yaml');
      if (how === 'client-side') manifest.metadata.annotations[LAST_APPLIED] = JSON.stringify(manifest);
      if ((await cluster.api('GET', path)).status === 404) return send('POST', collection, manifest);
      if (how === 'delete') return send('DELETE', path);
      return how === 'replace'
        ? send('PUT', path, manifest)
        : send('PATCH', path, how === 'relabel' ? { metadata: { labels: { tier: chosen.account } } } : manifest);
    }

    test('drops no seeded request that the rules would flag or that brings values to scrub, and reports none twice', async () => {
      const policy = withLabels(policyOf(POLICY), (name) => choiceOf(new Map(Object.entries(LABELS[name] ?? {}))));
      const context = { policy, lookups: NO_CLUSTER, now: Date.now() };
      const [before, flagged] = [await release.metric('findings_total'), []];
      for (const [index, { namespace, name: prefix, steps }] of fc
        .sample(life, { seed: 20_270_115, numRuns: 250 })
        .entries()) {
        for (const chosen of steps) {
          recorder.requests.length = 0;
          const response = await perform(namespace, `${prefix}.v${index}${index % 3 ? '' : 'x'}`, chosen);
          const shown = `${response.headers.warning} ${response.status === 403 ? response.text : ''}`;
          const story = JSON.stringify({ index, chosen, shown, status: response.status });
          expect(response.text, story).not.toMatch(/resulted in error|failed calling/);
          for (const { url, body } of recorder.requests) {
            const request = parseReview(body);
            const { findings, patch } = await (url.pathname === '/mutate' ? mutate : validate)(request, context);
            // What is only recorded shows in the count below.
            for (const { rule } of findings.filter(({ action }) => action !== 'record'))
              expect(shown, story).toContain(`[${rule}]`);
            flagged.push(...findings.map(({ rule }) => rule));
            const isNew =
              request.secret?.metadata.annotations.get(LAST_APPLIED) !==
              request.old?.metadata.annotations.get(LAST_APPLIED);
            if (patch?.[0].op === 'replace' && isNew && response.status < 300)
              expect(response.body.metadata.annotations[LAST_APPLIED], story).toBe(patch[0].value);
          }
        }
      }
      expect(await release.metric('findings_total')).toBe(before + flagged.length);
      expect([...new Set(flagged)].sort()).toEqual([
        'gitops-inline-data',
        'gitops-string-data',
        'gitops-untraced-value',
        'immutable-unversioned',
        'legacy-token',
        'protected-secret',
        'redacted-value',
        'required-origin',
        'terminating-owner',
        'unresolved-placeholder',
      ]);
    });
  });
});
