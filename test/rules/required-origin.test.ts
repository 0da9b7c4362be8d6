import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { audited, ESO, externalSecret, storedSecret, wrote } from '../harness/audit.ts';
import { repository } from '../harness/repository.ts';
import { checked } from '../harness/check.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { CANARY, kustomization, objectOf, secret } from '../harness/manifests.ts';
import { findingOf } from '../harness/reviews.ts';

const RULE = 'required-origin';
const requirement = {
  namespaces: ['shop'],
  origins: ['external-secret', 'certificate'],
  stores: ['ClusterSecretStore/vault'],
};
const policy = { requirements: [requirement] };
const db = (password, more) => secret('shop', 'db', { data: { password }, ...more });
const byControllers = { requirements: [{ namespaces: ['*'], origins: ['controller'] }] };
const PIPELINE = 'system:serviceaccount:ci:deployer';

describe('at admission', () => {
  test.each([
    ['a person', { user: 'developer', manager: 'kubectl-create' }, 'deny'],
    ['a person with any client', { user: 'developer', manager: 'python' }, 'deny'],
    ['the administrator of k3s', { user: 'system:admin' }, 'deny'],
    ['a pipeline with kubectl', { user: PIPELINE, manager: 'kubectl-client-side-apply' }, 'deny'],
    ['a pipeline with Helm', { user: PIPELINE, manager: 'helm' }, 'deny'],
    ['Argo CD', WRITERS.argo, 'deny'],
    ['External Secrets', WRITERS.externalSecrets, undefined],
    ['an operator', { user: 'system:serviceaccount:db:operator' }, undefined],
    ['Kubernetes', { user: 'system:kube-controller-manager' }, undefined],
  ])('%s, creating a Secret or changing its value', async (_, writer, action) => {
    for (const old of [undefined, db('old')])
      expect((await findingOf(RULE, { object: db(CANARY), old, ...writer }, { policy }))?.action).toBe(action);
  });

  test.each([
    ['an empty stub', { object: db('') }],
    ['a change of metadata', { object: db('a', { labels: { a: 'b' } }), old: db('a') }],
    [
      'a Helm record',
      { object: secret('shop', 'sh.helm.release.v1.a.v1', { type: 'helm.sh/release.v1', data: { release: 'x' } }) },
    ],
    ['another namespace', { object: secret('dev', 'db', { data: { password: 'a' } }) }],
  ])('%s passes', async (_, write) => expect(await findingOf(RULE, write, { policy })).toBeUndefined());

  test('every requirement that matches has to allow the writer', async () => {
    const write = { object: db('a'), manager: 'helm' };
    const allowing = { namespaces: ['*'], origins: ['helm'] };
    expect(await findingOf(RULE, write, { policy: { requirements: [allowing] } })).toBeUndefined();
    expect((await findingOf(RULE, write, { policy: { requirements: [allowing, requirement] } })).cause).toBe(
      'Helm writes key "password", and in this namespace the origin must be external-secret or certificate.',
    );
  });

  test('a service account with another client is refused once it is named as a source', async () => {
    const write = { object: db('a'), user: PIPELINE, manager: 'Terraform' };
    const gitopsSources = [{ name: 'terraform', users: [PIPELINE] }];
    expect(await findingOf(RULE, write, { policy })).toBeUndefined();
    expect((await findingOf(RULE, write, { policy: { ...policy, gitopsSources } })).action).toBe('deny');
  });

  test('no label loosens it', async () => {
    const options = { policy: { ...policy, namespaceLabels: true }, labels: { 'secretgate/mode': 'warn' } };
    expect((await findingOf(RULE, { object: db('a') }, options)).action).toBe('deny');
  });
});

describe('in check', () => {
  const found = async (files, more) =>
    (await checked(files, { policy: { ...policy, ...more } })).findings.filter(({ rule }) => rule === RULE);
  const sealed = objectOf('bitnami.com/v1alpha1', 'SealedSecret', 'shop', 'db');

  test.each([
    ['a Secret', secret('shop', 'db', { stringData: { password: '${PASSWORD}' } }), 1],
    ['a SealedSecret', sealed, 1],
    ['an ExternalSecret of another store', externalSecret({ secretStoreRef: { name: 'own' } }), 1],
    ['an ExternalSecret of the store', externalSecret(), 0],
    ['a stub', secret('shop', 'db'), 0],
  ])('%s', async (_, manifest, amount) => expect(await found({ 'a.yaml': manifest })).toHaveLength(amount));

  const NAME = 'kubernetes.io/metadata.name';
  test.each([
    [{ namespaces: ['shop'] }, ['deny']],
    [{ namespaces: ['dev'] }, []],
    [{ namespaces: ['a', 'b'] }, ['deny', 'deny'], { requirements: [{ ...requirement, namespaces: ['*'] }] }],
    [{ namespaceSelectors: [{ matchLabels: { [NAME]: 'dev' } }] }, []],
    [
      { namespaceSelectors: [{ matchExpressions: [{ key: NAME, operator: 'In', values: ['dev', 'shop'] }] }] },
      ['deny'],
    ],
    [{ namespaceSelector: {} }, ['deny']],
    [{ namespaceSelector: { matchExpressions: [{ key: NAME, operator: 'NotIn', values: ['dev'] }] } }, ['deny']],
    [{ namespaceSelector: { matchExpressions: [{ key: NAME, operator: 'NotIn', values: ['shop'] }] } }, []],
    [{ namespaces: ['shop'] }, ['deny'], { mode: 'warn', namespaceModes: [{ namespaces: ['shop'], mode: 'enforce' }] }],
    [
      { namespaceSelector: {} },
      ['warn', 'deny'],
      {
        mode: 'warn',
        namespaceModes: [{ namespaces: ['prod-shop', 'dev'], mode: 'enforce' }],
        requirements: [{ ...requirement, namespaces: ['prod-*'] }],
      },
    ],
    [
      { namespaceSelector: {} },
      ['warn', 'deny'],
      {
        mode: 'warn',
        namespaceModes: [{ namespaces: ['*-shop', '*-mail'], mode: 'enforce' }],
        requirements: [{ ...requirement, namespaces: ['prod-*'] }],
      },
    ],
    [
      { namespaceSelector: {} },
      ['deny'],
      {
        namespaceModes: [{ namespaces: ['a-*', 'b-*'], mode: 'warn' }],
        requirements: [{ ...requirement, namespaces: ['*'] }],
      },
    ],
    [{ namespaces: ['shop'] }, ['warn'], { namespaceModes: [{ namespaces: ['shop'], mode: 'warn' }] }],
    [{ namespaces: ['shop'] }, [], { allowlist: [{ rules: [RULE], namespaces: ['shop'], reason: 'r' }] }],
    [{ namespaceSelector: {} }, ['deny'], { requirements: [{ ...requirement, namespaces: ['prod-*'] }] }],
    [{ namespaces: ['dev'], namespaceSelector: { matchLabels: { tier: 'a' } } }, ['warn']],
  ])('a ClusterExternalSecret of another store, for %j', async (reach, actions, more = {}) => {
    const actionsOf = async ({ spec: externalSecretSpec }) => {
      const spec = { ...reach, externalSecretSpec };
      const manifest = objectOf('external-secrets.io/v1', 'ClusterExternalSecret', undefined, 'db', { spec });
      return (await found({ 'a.yaml': manifest }, more)).map(({ action }) => action);
    };
    expect(await actionsOf(externalSecret({ secretStoreRef: { name: 'own' } }))).toEqual(actions);
    expect(await actionsOf(externalSecret())).toEqual([]);
  });

  test('an allowlist entry may name the Secret that an object makes, as the suggestion of an audit does', async () => {
    const files = { 'a.yaml': externalSecret({ secretStoreRef: { name: 'own' }, target: { name: 'db-secret' } }) };
    const foundWith = (name) => found(files, { allowlist: [{ rules: [RULE], names: [name], reason: 'r' }] });
    expect([await foundWith('db-secret'), await foundWith('db')]).toEqual([[], []]);
    expect(await foundWith('other')).toHaveLength(1);
  });

  test('an entry for one of the Secrets that an object makes leaves the others denied', async () => {
    const spec = { secretObjects: ['a', 'b'].map((secretName) => ({ secretName })) };
    const files = { 'a.yaml': objectOf('secrets-store.csi.x-k8s.io/v1', 'SecretProviderClass', 'shop', 'c', { spec }) };
    const amountWith = async (...names) =>
      (await found(files, { allowlist: [{ rules: [RULE], names, reason: 'r' }] })).length;
    expect([await amountWith('other'), await amountWith('a'), await amountWith('a', 'b')]).toEqual([1, 1, 0]);
  });

  test('a file of which SOPS has encrypted even the kind is listed', async () => {
    const ciphertext = 'ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]';
    const files = { 'a.yaml': { apiVersion: ciphertext, kind: ciphertext, sops: { mac: ciphertext } } };
    expect([(await checked(files, { policy })).skipped, (await checked(files)).skipped]).toEqual([['a.yaml'], []]);
  });

  test('a Secret that kustomize only takes as an input counts only where it is applied as it is', async () => {
    const files = { 'a.yaml': db(CANARY, { annotations: { 'config.kubernetes.io/local-config': 'true' } }) };
    expect(await found({ ...files, 'kustomization.yaml': { resources: ['a.yaml'] } })).toEqual([]);
    expect(await found(files)).toHaveLength(1);
  });

  test('the namespace that Flux applies to counts', async () => {
    const files = {
      'flux.yaml': kustomization('flux-system', 'app', { path: './app', targetNamespace: 'shop' }),
      'app/a.yaml': { ...sealed, metadata: { name: 'db' } },
    };
    expect(await found(files)).toHaveLength(1);
  });

  test.each([
    [{ name: 'db' }, 1],
    [{ name: 'db', namespace: 'dev' }, 0],
  ])("Argo CD's destination counts for an object that names no namespace: %j", async (metadata, amount) => {
    const spec = { source: { path: 'app' }, destination: { namespace: 'shop' } };
    const argo = objectOf('argoproj.io/v1alpha1', 'Application', 'argocd', 'app', { spec });
    expect(await found({ 'argo.yaml': argo, 'app/a.yaml': { ...sealed, metadata } })).toHaveLength(amount);
  });

  describe('a store that a patch may change', () => {
    const patches = [{ target: { kind: 'ExternalSecret' }, patch: '[]' }];
    const base = { 'app/a.yaml': externalSecret({}), 'app/kustomization.yaml': { resources: ['a.yaml'] } };
    const overlay = (fields) => ({ 'prod/kustomization.yaml': { resources: ['../app'], ...fields } });
    const patchOf = (kind) => ({
      ...overlay({ patches: [{ path: 'p.yaml' }] }),
      'prod/p.yaml': objectOf('external-secrets.io/v1', kind, 'shop', 'db', {
        spec: { secretStoreRef: { name: 'a' } },
      }),
    });
    const OVERLAY = ['prod/kustomization.yaml'];
    test.each([
      ['nothing', {}, []],
      ['a target', overlay({ patches }), OVERLAY],
      ['a target of another name', overlay({ patches: [{ target: { name: 'p-db' } }] }), []],
      ['a target with its prefix', overlay({ namePrefix: 'p-', patches: [{ target: { name: 'p-db' } }] }), OVERLAY],
      ['a patch file', patchOf('ExternalSecret'), ['prod/p.yaml']],
      ['a patch file for another kind', patchOf('PushSecret'), []],
      [
        'a target, where the namespace is not known',
        { ...overlay({ patches }), 'app/a.yaml': { ...externalSecret({}), metadata: { name: 'db' } } },
        OVERLAY,
      ],
      [
        'a target, for one without keys',
        { ...overlay({ patches }), 'app/a.yaml': externalSecret({ data: [] }) },
        OVERLAY,
      ],
      ['transformers', overlay({ transformers: ['t.yaml'] }), OVERLAY],
      ['replacements from a file', overlay({ replacements: [{ path: 'r.yaml' }] }), OVERLAY],
      [
        'a component',
        { ...overlay({ components: ['../c'] }), 'c/kustomization.yaml': { kind: 'Component', patches } },
        ['c/kustomization.yaml'],
      ],
      ['Flux', { 'flux.yaml': kustomization('flux-system', 'app', { path: './app', patches }) }, ['flux.yaml']],
      [
        'a target with a file',
        { ...overlay({ patches: [{ ...patches[0], path: 'p.json' }] }) },
        [...OVERLAY, 'prod/p.json'],
      ],
      [
        'a component that Flux adds',
        {
          'flux.yaml': kustomization('flux-system', 'app', { path: './app', components: ['../c'] }),
          'c/kustomization.yaml': { kind: 'Component', patches },
        },
        ['c/kustomization.yaml'],
      ],
    ])('by %s', async (_, more, listed) => {
      expect((await checked({ ...base, ...more }, { policy })).skipped).toEqual(listed);
    });

    test.each([
      [{ name: 'vault' }, []],
      [{ name: 'own' }, ['deny']],
      [{ name: 'vault', kind: 'SecretStore' }, ['deny']],
    ])("a patch file that gives %j leaves the store's kind to its base, if any", async (secretStoreRef, actions) => {
      const patch = objectOf('external-secrets.io/v1', 'ExternalSecret', 'shop', 'db', {
        spec: { secretStoreRef, data: externalSecret({}).spec.data },
      });
      const files = { ...base, ...overlay({ patches: [{ path: 'p.yaml' }] }), 'prod/p.yaml': patch };
      expect((await found(files)).map(({ action }) => action)).toEqual(actions);
      expect((await checked(files, { policy })).skipped).toContain('prod/p.yaml');
      expect(await found({ 'prod/p.yaml': patch })).toMatchObject([{ action: 'deny' }]);
    });

    test('is not listed where no requirement names stores', async () => {
      const requirements = [{ namespaces: ['shop'], origins: ['external-secret'] }];
      expect((await checked({ ...base, ...overlay({ patches }) }, { policy: { requirements } })).skipped).toEqual([]);
    });

    test('is listed by --since once the patch changes or goes', async () => {
      const { commit, write, check } = await repository();
      const other = externalSecret({ secretStoreRef: { name: 'own' } });
      await commit({ ...base, 'app/a.yaml': other, ...overlay({ patches }), '.secretgate.yaml': policy });
      const listed = async () => (await check('--since=HEAD')).notChecked.map(({ file }) => file);
      expect(await listed()).toEqual([]);
      write({ 'eu/kustomization.yaml': { resources: ['../app'] } });
      expect(await listed()).toEqual(OVERLAY);
      write(overlay({ patches: [{ ...patches[0], patch: '[{}]' }] }));
      expect(await listed()).toEqual(OVERLAY);
      write(overlay({}));
      expect(await listed()).toEqual(OVERLAY);
    });
  });

  test.each([
    ['ClusterSecretStore', '${STORE}', 'warn'],
    ['ClusterSecretStore', 'aws-${ENV}', 'deny'],
    ['SecretStore', '${STORE}', 'deny'],
  ])('a %s whose name is filled in later, as %s, gives %s', async (kind, name, action) => {
    expect(await found({ 'a.yaml': externalSecret({ secretStoreRef: { kind, name } }) })).toMatchObject([{ action }]);
  });

  test('an object without a known namespace is listed if it would break a requirement somewhere', async () => {
    const unplaced = (object) => ({ ...object, metadata: { name: 'db' } });
    const files = { 'a.yaml': unplaced(sealed), 'b.yaml': unplaced(externalSecret({})) };
    expect(await checked(files, { policy })).toMatchObject({ found: [], skipped: ['a.yaml'] });
    expect((await checked(files, { policy, namespace: 'dev' })).skipped).toEqual([]);
    const overlay = { 'kustomization.yaml': { namespace: 'dev', resources: ['a.yaml'] } };
    expect((await checked({ ...files, ...overlay }, { policy })).skipped).toEqual([]);

    const twice = {
      'app/a.yaml': files['a.yaml'],
      'dev/kustomization.yaml': { namespace: 'dev', resources: ['../app/a.yaml'] },
      'prod/kustomization.yaml': { resources: ['../app/a.yaml'] },
    };
    expect((await checked(twice, { policy })).skipped).toEqual(['app/a.yaml']);

    const appliedBy = async (applier) =>
      (await checked({ 'app/a.yaml': files['a.yaml'], 'b.yaml': applier }, { policy })).skipped;
    const spec = { source: { path: 'app' }, destination: { namespace: 'dev' } };
    expect(await appliedBy(objectOf('argoproj.io/v1alpha1', 'Application', 'argocd', 'app', { spec }))).toEqual([]);
    const flux = kustomization('flux-system', 'app', { path: './app', targetNamespace: '${NAMESPACE}' });
    expect(await appliedBy(flux)).toEqual(['app/a.yaml']);
  });

  test.each([
    ['Flux applies it', { 'flux.yaml': kustomization('flux-system', 'app', { path: './app' }) }, 1],
    [
      'Flux applies the folder above',
      { 'flux.yaml': kustomization('flux-system', 'app', { path: './', sourceRef: { name: 'flux-system' } }) },
      1,
    ],
    ['nothing else does', {}, 0],
  ])('a base that an overlay moves elsewhere counts in its own namespace if %s', async (_, more, amount) => {
    const files = {
      'app/a.yaml': { ...sealed, metadata: { name: 'db' } },
      'app/kustomization.yaml': { namespace: 'shop', resources: ['a.yaml'] },
      'dev/kustomization.yaml': { namespace: 'dev', resources: ['../app'] },
    };
    expect(await found({ ...files, ...more })).toHaveLength(amount);
  });

  test('a file that an overlay moves elsewhere counts where Argo CD applies its folder', async () => {
    const spec = { source: { path: 'app' }, destination: { namespace: 'shop' } };
    const files = {
      'argo.yaml': objectOf('argoproj.io/v1alpha1', 'Application', 'argocd', 'app', { spec }),
      'app/a.yaml': { ...sealed, metadata: { name: 'db' } },
      'dev/kustomization.yaml': { namespace: 'dev', resources: ['../app/a.yaml'] },
    };
    expect(await found(files)).toHaveLength(1);
  });

  test.each([
    [{ recurse: true }, ['a', 'dev/b']],
    [{ recurse: false }, ['a', 'dev/b']],
    [{ include: '*.{yml,yaml}' }, ['a']],
    [{ recurse: true, exclude: '{x.yaml,dev/*}' }, ['a']],
    [{ recurse: true, include: '*b.yaml' }, ['dev/b']],
    [{ recurse: true, include: '[b].yaml', exclude: '?.yaml' }, ['a', 'dev/b']],
  ])('an Application with the directory %j may apply %j, and the rest is listed', async (directory, applied) => {
    const spec = { source: { path: 'app', directory }, destination: { namespace: 'shop' } };
    const paths = ['app/a.yaml', 'app/dev/b.yaml'];
    const files = {
      'argo.yaml': objectOf('argoproj.io/v1alpha1', 'Application', 'argocd', 'app', { spec }),
      ...Object.fromEntries(paths.map((path, index) => [path, { ...sealed, metadata: { name: `db${index}` } }])),
    };
    const report = await checked(files, { policy });
    const denied = report.found.filter((line) => line.endsWith(RULE)).map((line) => line.split(':')[0]);
    expect(denied).toEqual(applied.map((name) => `app/${name}.yaml`));
    expect([...denied, ...report.skipped].sort()).toEqual(paths);
  });

  test('an Application with a directory gives no namespace to what a kustomization below it generates', async () => {
    const spec = { source: { path: 'apps', directory: { recurse: true } }, destination: { namespace: 'argocd' } };
    const generating = { 'apps/shop/kustomization.yaml': { secretGenerator: [{ name: 'db', literals: ['host=db'] }] } };
    const root = { 'argo.yaml': objectOf('argoproj.io/v1alpha1', 'Application', 'argocd', 'root', { spec }) };
    expect((await checked({ ...generating, ...root }, { policy })).skipped).toEqual(Object.keys(generating));
  });

  test('nothing that is said of an unknown namespace or store shows a value', async () => {
    const { commit, write, check } = await repository();
    const patches = [{ target: { kind: 'ExternalSecret' }, patch: JSON.stringify([{ op: 'add', value: CANARY }]) }];
    const filledIn = { kind: 'ClusterSecretStore', name: `\${STORE:-${CANARY}}` };
    await commit({
      '.secretgate.yaml': policy,
      'a.yaml': { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, data: { password: btoa(CANARY) } },
      'b.yaml': externalSecret({ secretStoreRef: filledIn }),
      'app/c.yaml': externalSecret({ secretStoreRef: { name: 'own' } }),
      'app/kustomization.yaml': { resources: ['c.yaml'], patches },
    });
    // `check` fails on the canary in any output.
    const { findings, notChecked } = await check();
    expect(notChecked.map(({ reason }) => reason)).toEqual(['patched', 'no namespace']);
    expect(findings).toContainEqual(expect.objectContaining({ message: expect.stringContaining('filled in later') }));
    write({ 'app/kustomization.yaml': { resources: ['c.yaml'] } });
    expect((await check('--since=HEAD')).notChecked).toMatchObject([
      { reason: 'no namespace' },
      { message: expect.stringContaining('is gone') },
    ]);
  });

  describe('what is not followed is listed', () => {
    const operation = (path, value) => JSON.stringify([{ op: 'add', path, value }]);
    const child = (spec) => JSON.stringify(kustomization('flux-system', 'any', spec));
    const inner = (kind) => [{ target: { kind }, patch: operation('/spec/interval', CANARY) }];
    const aimed = (patch, kind = 'Kustomization') => ({ patches: [{ target: { kind }, patch }] });
    test.each([
      ["a child's patches of ExternalSecrets", aimed(child({ patches: inner('ExternalSecret') })), true],
      ["a child's namespace", aimed(operation('/spec/targetNamespace', 'shop')), true],
      ["a child's folder", aimed(child({ path: './prod' })), true],
      ["a child's components, without a target", { patches: [{ patch: child({ components: ['a'] }) }] }, true],
      ["an Application's destination", aimed(operation('/spec/destination/namespace', 'shop'), 'Application'), true],
      [
        'whatever has a name',
        { patches: [{ target: { name: 'a' }, patch: operation('/spec/sources/1/path', 'a') }] },
        true,
      ],
      [
        "a child's namespace, by a replacement",
        { replacements: [{ targets: [{ select: { kind: 'Kustomization' }, fieldPaths: ['spec.targetNamespace'] }] }] },
        true,
      ],
      ["a child's patches of HelmReleases", aimed(child({ patches: inner('HelmRelease') })), false],
      ["a child's decryption", aimed(operation('/spec/decryption', { provider: 'sops' })), false],
      ["an Application's revision", aimed(operation('/spec/source/targetRevision', 'v2'), 'Application'), false],
      ["another kind's path", aimed(operation('/spec/path', 'a'), 'Route'), false],
    ])('a patch of %s', async (_, fields, isListed) => {
      const files = {
        'flux.yaml': kustomization('flux-system', 'apps', { path: './apps', ...fields }),
        'clusters/kustomization.yaml': { resources: [], ...fields },
      };
      expect((await checked(files, { policy })).skipped.sort()).toEqual(isListed ? Object.keys(files).sort() : []);
      expect((await checked(files)).skipped).toEqual([]);
    });

    const application = (spec) => objectOf('argoproj.io/v1alpha1', 'Application', 'argocd', 'app', { spec });
    test.each([
      ['an Application', application({ destination: { namespace: 'shop' } }), true],
      ['a Kustomization', kustomization('flux-system', 'any', { targetNamespace: 'shop' }), true],
      ['operations', operation('/spec/targetNamespace', 'shop'), true],
      ['decryption', operation('/spec/decryption', { provider: 'sops' }), false],
    ])('a patch file of %s', async (_, patch, isListed) => {
      for (const field of ['patches', 'patchesJson6902']) {
        const files = { 'a/kustomization.yaml': { [field]: [{ path: 'p.yaml' }] }, 'a/p.yaml': patch };
        expect((await checked(files, { policy })).skipped).toEqual(isListed ? ['a/p.yaml'] : []);
      }
    });

    test.each([
      ['dev', 'shop', 0],
      ['shop', 'dev', 1],
    ])("a Kustomization's patch moves no other folder from %s to %s", async (namespace, targetNamespace, amount) => {
      const files = {
        'app/a.yaml': { ...sealed, metadata: { namespace, name: 'db' } },
        'a/kustomization.yaml': { patches: [{ path: 'p.yaml' }] },
        'a/p.yaml': kustomization('flux-system', 'other', { targetNamespace }),
      };
      expect(await found(files)).toHaveLength(amount);
    });

    const release = (values, more) =>
      objectOf('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'shop', 'app', { spec: { values, ...more } });
    test.each([
      ['an ExternalSecret', release({ extraObjects: [externalSecret({})] }), true],
      ['a Secret as a text', release({ extra: ['apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\n'] }), true],
      [
        "a chart's Secret",
        application({ source: { helm: { valuesObject: { a: { stringData: { b: '${B}' } } } } } }),
        true,
      ],
      ['a store, in a file of their own', { secretStore: { name: 'own' } }, true],
      ["a chart's own word for a store", release({ externalSecret: { store: 'own' } }), true],
      ['sealed values', release({ sealed: { encryptedData: { a: 'b' } } }), true],
      [
        'a store, in a ConfigMap',
        objectOf('v1', 'ConfigMap', 'shop', 'a', { data: { 'values.yaml': 'secretStore: a' } }),
        true,
      ],
      ['Applications', { apps: { a: { source: { path: 'app' }, destination: { namespace: 'shop' } } } }, true],
      ['a Secret with its type first', release({ extra: [{ kind: 'Secret', type: 'Opaque', metadata: {} }] }), true],
      ['this policy', release({ policy }), false],
      ['references', release({ ref: { kind: 'Secret', name: 'a' } }, { valuesFrom: [{ kind: 'Secret' }] }), false],
    ])('Helm values with %s', async (_, values, isListed) => {
      const { skipped } = await checked({ 'values.yaml': values }, { policy });
      expect(skipped).toEqual(isListed ? ['values.yaml'] : []);
    });

    const store = { secretStoreRef: { name: 'own' } };
    test.each([
      [{ helmCharts: [{ name: 'app', valuesInline: store }] }, true],
      [aimed(operation('/spec/values/a', store), 'HelmRelease'), true],
      [aimed(operation('/spec/values/a', 1), 'HelmRelease'), false],
    ])('Helm values in a kustomization: %#', async (fields, isListed) => {
      const { skipped } = await checked({ 'kustomization.yaml': fields }, { policy });
      expect(skipped).toEqual(isListed ? ['kustomization.yaml'] : []);
    });

    test.each([
      objectOf('onepassword.com/v1', 'OnePasswordItem', 'shop', 'db'),
      objectOf('kubernetes-client.io/v1', 'ExternalSecret', 'shop', 'db'),
      secret('shop', 'db', { annotations: { 'reflector.v1.k8s.emberstack.com/reflects': 'shared/db' } }),
    ])('another way to have a Secret made: $kind', async (object) => {
      const files = { 'a.yaml': object };
      expect([(await checked(files, { policy })).skipped, (await checked(files)).skipped]).toEqual([['a.yaml'], []]);
    });

    const policyThat = (rule) => objectOf('kyverno.io/v1', 'ClusterPolicy', '', 'a', { spec: { rules: [rule] } });
    const resourceSet = (spec) => objectOf('fluxcd.controlplane.io/v1', 'ResourceSet', 'flux-system', 'a', { spec });
    const named = { apiVersion: 'v1', kind: 'Secret', name: 'db' };
    test.each([
      ['a clone', policyThat({ generate: { ...named, clone: { name: 'db' } } }), true],
      ['a list of clones', policyThat({ generate: { cloneList: { kinds: ['v1/Secret'] } } }), true],
      ['an object', resourceSet({ resources: [externalSecret({})] }), true],
      ['a template', resourceSet({ resourcesTemplate: '<< range . >>\nkind: SealedSecret\n<< end >>' }), true],
      ['a Flux Kustomization', resourceSet({ resources: [kustomization('a', 'a', { path: './app' })] }), true],
      ['an Application, as a text', resourceSet({ resourcesTemplate: 'kind: Application\n' }), true],
      ['a reference to a Kustomization', resourceSet({ dependsOn: [{ kind: 'Kustomization', name: 'a' }] }), false],
      ['a reference', resourceSet({ dependsOn: [named] }), false],
      ['a rule about Secrets', policyThat({ match: { resources: { kinds: ['Secret'] } } }), false],
    ])('an object that holds %s', async (_, object, isListed) => {
      expect((await checked({ 'a.yaml': object }, { policy })).skipped).toEqual(isListed ? ['a.yaml'] : []);
    });

    test.each([
      kustomization('flux-system', 'a', { path: './envs/${ENV}' }),
      kustomization('flux-system', 'a', { path: './app', components: ['../${ENV}'] }),
      application({ sources: [{ path: 'envs/${ENV}' }] }),
    ])('a folder that is filled in later: %#', async (applier) => {
      expect((await checked({ 'a.yaml': applier }, { policy })).skipped).toEqual(['a.yaml']);
    });

    const moving = operation('/metadata/namespace', 'shop');
    const replacing = (fieldPath, to) => ({
      replacements: [{ source: { fieldPath }, targets: [{ select: { kind: 'SealedSecret' }, fieldPaths: [to] }] }],
    });
    test.each([
      ['a patch of a namespace', aimed(moving, 'SealedSecret'), true],
      ['the same in a file', { patches: [{ target: { name: 'db' }, path: 'p.json' }] }, true],
      ['a replacement of a namespace', replacing('data.env', 'metadata.namespace'), true],
      ['a plugin', { generators: ['ksops.yaml'] }, true],
      ['a patch of the namespace of another kind', aimed(moving, 'ServiceMonitor'), false],
      ['a replacement by a namespace', replacing('metadata.namespace', 'metadata.labels.team'), false],
    ])('a kustomization that was not built, with %s', async (_, fields, isListed) => {
      const files = {
        'kustomization.yaml': fields,
        'p.json': moving,
        'ksops.yaml': objectOf('a/v1', 'ksops', '', 'a'),
      };
      const { notChecked } = await checked(files, { policy });
      const listed = notChecked.filter(({ message }) => message.includes('into another namespace'));
      expect(listed).toMatchObject(isListed ? [{ file: expect.stringMatching(/kustomization.yaml$/) }] : []);
    });

    test.each([
      ['shop', ['a.yaml']],
      ['dev', []],
    ])('a folder that is not there, and is moved to %s', async (targetNamespace, listed) => {
      const flux = kustomization('flux-system', 'a', { path: './app', targetNamespace });
      expect((await checked({ 'a.yaml': flux }, { policy })).skipped).toEqual(listed);
    });

    test("Flux's patch of a namespace", async () => {
      const flux = kustomization('flux-system', 'a', { path: './app', ...aimed(moving, 'Secret') });
      expect((await checked({ 'a.yaml': flux }, { policy })).skipped).toEqual(['a.yaml']);
    });

    test('a namespace that is filled in later, beside a known one', async () => {
      const applying = (name, targetNamespace) =>
        kustomization('flux-system', name, { path: './app', targetNamespace });
      const files = {
        'dev.yaml': applying('dev', 'dev'),
        'prod.yaml': applying('prod', '${NAMESPACE}'),
        'app/a.yaml': { ...sealed, metadata: { name: 'db' } },
      };
      expect((await checked(files, { policy })).skipped).toEqual(['app/a.yaml']);
    });

    test('a base outside the paths', async () => {
      const files = {
        'base/a.yaml': externalSecret({}),
        'base/kustomization.yaml': { resources: ['a.yaml'] },
        'prod/kustomization.yaml': { resources: ['../base'] },
      };
      expect((await checked(files, { policy, paths: ['prod'] })).skipped).toEqual(['prod/kustomization.yaml']);
      expect((await checked(files, { policy })).skipped).toEqual([]);
    });

    const applicationSet = (source, more) =>
      objectOf('argoproj.io/v1alpha1', 'ApplicationSet', 'argocd', 'apps', {
        spec: { template: { spec: { source: { path: 'app', ...source } } }, ...more },
      });
    test.each([
      [applicationSet({ kustomize: { namespace: 'shop' } }), ['set.yaml']],
      [applicationSet({}, { templatePatch: 'spec: { source: { kustomize: { namespace: shop } } }' }), ['set.yaml']],
      [applicationSet({}), ['set.yaml']],
      [applicationSet({ path: undefined, chart: 'web' }), []],
    ])('an ApplicationSet, if it applies folders: %#', async (set, listed) => {
      expect((await checked({ 'set.yaml': set }, { policy })).skipped).toEqual(listed);
    });

    test('an ApplicationSet, which may apply a folder beside an Application', async () => {
      const spec = { source: { path: 'app' }, destination: { namespace: 'dev' } };
      const files = {
        'argo.yaml': objectOf('argoproj.io/v1alpha1', 'Application', 'argocd', 'app', { spec }),
        'app/a.yaml': { ...sealed, metadata: { name: 'db' } },
        'set.yaml': applicationSet({}),
      };
      expect((await checked(files, { policy })).skipped).toEqual(['set.yaml']);
    });
  });

  describe('an empty Secret that a patch may fill', () => {
    const patches = [{ target: { kind: 'Secret' }, patch: '- { op: add, path: /data, value: { host: ZGI= } }' }];
    const stubIn = (namespace) => ({ 'app/a.yaml': secret(namespace, 'db') });
    const overlay = { 'prod/kustomization.yaml': { resources: ['../app/a.yaml'], patches } };
    const flux = { 'flux.yaml': kustomization('flux-system', 'app', { path: './app', patches }) };
    test.each([
      ['by an overlay', { ...stubIn('shop'), ...overlay }, ['prod/kustomization.yaml']],
      ['by Flux', { ...stubIn('shop'), ...flux }, ['flux.yaml']],
      ['under no requirement', { ...stubIn('dev'), ...overlay, ...flux }, []],
    ])('%s', async (_, files, listed) => expect((await checked(files, { policy })).skipped).toEqual(listed));
  });

  describe('a component that Flux adds', () => {
    const adding = (...components) => ({
      'flux.yaml': kustomization('flux-system', 'a', { path: './app', components }),
    });
    const placing = (namespace) => ({ [`${namespace}/kustomization.yaml`]: { kind: 'Component', namespace } });
    test.each([
      [['../shop'], {}, 1],
      [['../shop', '../dev'], {}, 0],
      [['../dev', '../shop'], {}, 1],
      [['../shop'], { namespace: 'dev' }, 0],
    ])('moves what is in the folder, if it is the last of %j and the folder has %j', async (added, own, amount) => {
      const app = {
        'app/a.yaml': { ...sealed, metadata: { namespace: 'test', name: 'db' } },
        'app/kustomization.yaml': { resources: ['a.yaml'], ...own },
      };
      expect(await found({ ...app, ...placing('shop'), ...placing('dev'), ...adding(...added) })).toHaveLength(amount);
    });

    test("is open to the folder's patches, which no build here shows", async () => {
      const files = {
        'c/a.yaml': externalSecret({}),
        'c/kustomization.yaml': { kind: 'Component', resources: ['a.yaml'] },
        'app/kustomization.yaml': { patches: [{ target: { kind: 'ExternalSecret' }, patch: '[]' }] },
      };
      const { skipped, notChecked } = await checked({ ...files, ...adding('../c') }, { policy });
      expect(skipped).toEqual(['app/kustomization.yaml']);
      expect(notChecked[0].message).not.toContain('--render');
    });
  });

  test('Flux moves the base of an overlay that it finds in a plain folder', async () => {
    const files = {
      'base/a.yaml': { ...sealed, metadata: { namespace: 'dev', name: 'db' } },
      'prod/app/kustomization.yaml': { resources: ['../../base/a.yaml'] },
      'flux.yaml': kustomization('flux-system', 'a', { path: './prod', targetNamespace: 'shop' }),
    };
    expect(await found(files)).toHaveLength(1);
  });

  test('an Application with a directory takes no namespace from the kustomization that lies there', async () => {
    const spec = { source: { path: 'app', directory: { include: 'a.yaml' } }, destination: { namespace: 'shop' } };
    const files = {
      'argo.yaml': objectOf('argoproj.io/v1alpha1', 'Application', 'argocd', 'app', { spec }),
      'app/a.yaml': { ...sealed, metadata: { name: 'db' } },
      'app/kustomization.yaml': { namespace: 'dev', resources: ['a.yaml'] },
    };
    expect(await found(files)).toHaveLength(1);
  });

  test('a base that would break a requirement is listed, unless it is known that only its overlay is applied', async () => {
    const files = {
      'app/a.yaml': sealed,
      'app/kustomization.yaml': { resources: ['a.yaml'] },
      'dev/kustomization.yaml': { namespace: 'dev', resources: ['../app'] },
    };
    const flux = { 'flux.yaml': kustomization('flux-system', 'app', { path: './dev' }) };
    const listedWith = async (more) => (await checked({ ...files, ...more }, { policy })).skipped;
    expect([await listedWith({}), await listedWith(flux)]).toEqual([['app/a.yaml'], []]);
  });

  test('so is one that an inner overlay patches, before an outer one moves it', async () => {
    const files = {
      'app/a.yaml': { ...externalSecret({}), metadata: { name: 'db' } },
      'prod/kustomization.yaml': {
        namespace: 'shop',
        resources: ['../app/a.yaml'],
        patches: [{ target: { kind: '(External|Push)Secret' }, patch: '[]' }],
      },
      'standby/kustomization.yaml': { namespace: 'standby', resources: ['../prod'] },
    };
    expect((await checked(files, { policy })).skipped).toEqual(['app/a.yaml']);
  });

  test('a link to a manifest, or to a folder with one, is listed', async () => {
    const { cwd, write, check } = await repository();
    write({ '.secretgate.yaml': policy, 'dev/a.yaml': { ...sealed, metadata: { namespace: 'dev', name: 'db' } } });
    write({ 'docs/a.md': '' });
    for (const [name, target] of Object.entries({ prod: 'dev', 'b.yaml': 'dev/a.yaml', manual: 'docs' }))
      symlinkSync(target, join(cwd, name));
    expect((await check()).notChecked.map(({ file }) => file).sort()).toEqual(['b.yaml', 'prod']);
    expect((await check('--exclude=prod')).notChecked).toHaveLength(1);
  });

  test('--since reports an old breach when one more cluster includes its Flux Kustomization, and not when one less does', async () => {
    const { commit, write, check } = await repository();
    const cluster = (name, ...resources) => ({ [`${name}/kustomization.yaml`]: { resources } });
    const flux = { 'shared/flux.yaml': kustomization('flux-system', 'app', { path: './app' }) };
    await commit({
      '.secretgate.yaml': policy,
      'app/a.yaml': sealed,
      ...flux,
      ...cluster('eu', '../shared/flux.yaml'),
    });
    write(cluster('eu'));
    expect((await check('--since=HEAD')).findings).toEqual([]);
    write(cluster('us', '../shared/flux.yaml'));
    expect((await check('--since=HEAD')).findings).toMatchObject([{ rule: RULE }]);
  });

  describe('--since, beside an old breach', () => {
    const requirements = [{ ...requirement, namespaces: ['shop*'] }];
    const stray = (name, spec) => ({
      ...externalSecret({ secretStoreRef: { name: 'own' }, ...spec }),
      metadata: { name },
    });
    const sealing = (encryptedData) => ({ ...sealed, metadata: { name: 'api' }, spec: { encryptedData } });
    const fromVault = { extract: { key: 'a' }, sourceRef: { storeRef: { kind: 'ClusterSecretStore', name: 'vault' } } };
    const overlay = (namespace) => ({ namespace, resources: ['../app'] });
    const app = (...resources) => ({ 'app/kustomization.yaml': { resources } });
    const before = {
      ...app('a.yaml', 'b.yaml'),
      'app/a.yaml': stray('db'),
      'app/b.yaml': sealing({ a: 'one', b: 'two' }),
      'app/off.yaml': { ...stray('off'), metadata: { namespace: 'shop', name: 'off' } },
      'eu/kustomization.yaml': overlay('shop'),
    };
    test.each([
      ['another object in its place', { 'app/a.yaml': stray('mail') }, ['shop/mail']],
      ['another store', { 'app/a.yaml': stray('db', { secretStoreRef: { name: 'next' } }) }, ['shop/db']],
      ['one more key', { 'app/b.yaml': sealing({ a: 'one', b: 'two', c: 'three' }) }, ['shop/api']],
      ['a new value', { 'app/b.yaml': sealing({ a: 'one', b: 'three' }) }, ['shop/api']],
      ['one more namespace', { 'us/kustomization.yaml': overlay('shop-us') }, ['shop-us/api', 'shop-us/db']],
      ['one more cluster', { 'us/kustomization.yaml': overlay('shop') }, ['shop/api', 'shop/db']],
      ['a file that is taken in', app('a.yaml', 'b.yaml', 'off.yaml'), ['shop/off']],
      ['another Secret', { 'app/a.yaml': stray('db', { target: { name: 'next' } }) }, ['shop/db']],
      ['a suffix', { 'eu/kustomization.yaml': { ...overlay('shop'), nameSuffix: '-v2' } }, ['shop/api', 'shop/db']],
      [
        'one cluster for another',
        { 'eu/kustomization.yaml': null, 'us/kustomization.yaml': overlay('shop') },
        ['shop/api', 'shop/db'],
      ],
      ['a first applier', { 'flux.yaml': kustomization('a', 'a', { path: './eu' }) }, ['shop/api', 'shop/db']],
      [
        'a default that is spelt out',
        { 'app/a.yaml': stray('db', { secretStoreRef: { kind: 'SecretStore', name: 'own' } }) },
        [],
      ],
      ['one more key, from the vault', { 'app/a.yaml': stray('db', { dataFrom: [fromVault] }) }, []],
      ['one key less', { 'app/b.yaml': sealing({ a: 'one' }) }, []],
      ['another interval', { 'app/a.yaml': stray('db', { refreshInterval: '5m' }) }, []],
      ['an overlay for development', { 'dev/kustomization.yaml': overlay('dev') }, []],
      ['a moved file', { ...app('c.yaml', 'b.yaml'), 'app/a.yaml': null, 'app/c.yaml': stray('db') }, []],
    ])('%s', async (_, change, reported) => {
      const { commit, write, check } = await repository();
      await commit({ '.secretgate.yaml': { requirements }, ...before });
      write(change);
      const found = (await check('--since=HEAD')).findings.filter(({ rule }) => rule === RULE);
      expect(found.map(({ namespace, name }) => `${namespace}/${name}`).sort()).toEqual(reported);
    });
  });

  test("a component's namespace counts", async () => {
    const files = {
      'app/a.yaml': { ...sealed, metadata: { name: 'db' } },
      'app/kustomization.yaml': { resources: ['a.yaml'], components: ['../c'] },
      'c/kustomization.yaml': { kind: 'Component', namespace: 'shop' },
    };
    expect(await found(files)).toHaveLength(1);
  });

  test('what kustomize builds into the namespace counts', async () => {
    const overlay = {
      namespace: 'shop',
      resources: ['a.yaml'],
      secretGenerator: [{ name: 'b', literals: ['a=b'] }],
    };
    const files = { 'kustomization.yaml': overlay, 'a.yaml': { ...sealed, metadata: { name: 'db' } } };
    expect((await found(files)).map(({ kind }) => kind).sort()).toEqual(['SealedSecret', 'Secret']);
  });
});

describe('in an audit', () => {
  const synced = [wrote(ESO, 5, ['password'])];
  const generated = { dataFrom: [{ sourceRef: { generatorRef: { kind: 'Password', name: 'p' } } }] };
  const ownedBy = { ownerReferences: [{ apiVersion: 'external-secrets.io/v1', kind: 'ExternalSecret', name: 'db' }] };
  const two = { password: CANARY, other: 'x' };
  test.each([
    ['from the store', { writers: synced }, {}, 'met', []],
    ['empty', { writers: [], data: { password: '' } }, undefined, 'met', []],
    ['made by hand', { writers: [wrote('kubectl-create', 5, ['password'])] }, undefined, 'not met', ['deny refused']],
    ['made by an operator', { writers: [wrote('operator', 5, ['password'])] }, undefined, 'not met', ['deny']],
    ['of another store', { writers: synced }, { secretStoreRef: { name: 'vault' } }, 'not met', ['deny']],
    ['partly generated', { writers: synced }, generated, 'not met', ['deny']],
    ['edited', { writers: [wrote('kubectl-edit', 1, ['password'])], ...ownedBy }, {}, 'not met', ['deny']],
    [
      'shared with a person',
      { writers: [...synced, wrote('kubectl', 300, ['other'])], data: two },
      { target: { creationPolicy: 'Merge' } },
      'not met',
      ['deny'],
    ],
    ['handed over', { writers: [wrote('kubectl-create', 300, ['password'])], ...ownedBy }, {}, 'not proved', ['warn']],
    ['without its ExternalSecret', { writers: synced }, undefined, 'not proved', ['warn']],
    ['with no managedFields', { ...ownedBy }, {}, 'not proved', ['warn']],
  ])('a Secret that is %s', async (_, fields, spec, standing, verdicts) => {
    const result = await audited(policy, storedSecret(fields), ...(spec ? [externalSecret(spec)] : []));
    expect(result.standing).toBe(standing);
    expect(result.of(RULE).map(({ action, atAdmission }) => action + (atAdmission ? ' refused' : ''))).toEqual(
      verdicts,
    );
  });

  test('a store that has been changed counts only once it has been read', async () => {
    expect(await audited(policy, storedSecret({ writers: synced }), externalSecret({}, 2))).toMatchObject({
      standing: 'not proved',
      reason: expect.stringContaining('has not written it since its spec changed'),
    });
  });

  test('an unknown program is not proved to be a controller', async () => {
    const stored = storedSecret({ writers: [wrote('node-fetch', 5, ['password'])] });
    expect((await audited(byControllers, stored)).standing).toBe('not proved');
  });

  test('an allowed last writer does not cover for an earlier one', async () => {
    const stored = storedSecret({
      writers: [wrote('kubectl-create', 9, ['password']), wrote('operator', 5, ['other'])],
      data: two,
      ownerReferences: [{ kind: 'Database', name: 'db' }],
    });
    expect(await audited(byControllers, stored)).toMatchObject({
      standing: 'not met',
      reason: '"kubectl-create" has written key "password"',
    });
  });

  test('an allowlist entry silences the finding, and leaves the standing', async () => {
    const allowlist = [{ rules: [RULE], names: ['db'], reason: 'known' }];
    const result = await audited(
      { ...policy, allowlist },
      storedSecret({ writers: [wrote('kubectl', 5, ['password'])] }),
    );
    expect([result.of(RULE), result.standing]).toEqual([[], 'not met']);
  });
});
