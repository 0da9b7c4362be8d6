import { afterAll, beforeAll, expect, test } from 'vitest';
import { startControlPlane } from '../harness/control-plane.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { secret, token } from '../harness/manifests.ts';
import { installRelease } from '../harness/release.ts';
import { onCluster } from '../harness/suite.ts';
import { verdictOf } from './verdict-table.ts';

const { person } = WRITERS;
const UNJUDGED = 'failed calling webhook "fail-closed.secretgate.internal"';
const many = (amount, make) => Array.from({ length: amount }, (_, index) => make(index));
const long = (index) => `department-${index}-of-a-company-that-likes-long-names`;

const GROUP_PATTERNS = many(40, (index) => `oidc:platform-deployers-${index}-*`);
const GROUPS = many(2000, (index) => `oidc:directory-group-number-${index}`);

onCluster('a big policy', () => {
  let cluster, release;
  beforeAll(async () => {
    cluster = await startControlPlane();
    for (const name of ['shop', 'team-1998', 'team-1999', long(1999)]) await cluster.namespace(name);
    await cluster.put({
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRoleBinding',
      metadata: { name: 'pipelines' },
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
      subjects: [{ kind: 'User', name: 'pipeline-1999' }],
    });
    release = await installRelease(cluster);
  });
  afterAll(() => Promise.all([release?.stopAll(), cluster?.stop()]));

  async function install(policy) {
    await release.upgrade({ policy });
    await release.startReplica();
    await release.settled();
  }

  /** The rule that denied a dry run, or the status and any warnings. */
  async function create(object, { user = person.user, groups = [] } = {}) {
    const path = `/api/v1/namespaces/${object.metadata.namespace}/secrets?dryRun=All`;
    const { status, headers, body } = await cluster.api('POST', path, object, {
      as: user,
      headers: { 'impersonate-group': groups },
    });
    return `${status} ${body.message ?? headers.warning ?? ''}`.trim();
  }
  const tokenIn = (namespace) => create(token(namespace, 'robot'));
  const ordinary = secret('shop', 'db', { data: { password: 'x' } });

  test('with 2,000 namespace modes is followed exactly, with a replica up and with none', async () => {
    await install({
      namespaceModes: many(2000, (index) => ({ namespaces: [`team-${index}`], mode: index % 2 ? 'warn' : 'enforce' })),
    });
    expect(await tokenIn('team-1998')).toMatch(/^403 .*legacy-token/);
    expect(await tokenIn('team-1999')).toMatch(/^201 .*would be denied/);
    await release.stopAll();
    expect([await tokenIn('team-1998'), await tokenIn('team-1999')]).toEqual([
      expect.stringContaining(UNJUDGED),
      '201',
    ]);
  });

  test('with more modes than fit is still judged, never refuses in warn mode, and doctor says what that costs', async () => {
    await install({
      namespaceModes: many(2000, (index) => ({ namespaces: [long(index), `${long(index)}-*`], mode: 'warn' })),
    });
    expect(await tokenIn(long(1999))).toMatch(/^201 .*would be denied/);
    expect((await release.doctor()).stdout).toMatch(/warn +policy: .*namespaceModes did not fit/);
    await release.stopAll();
    expect([await tokenIn('shop'), await tokenIn(long(1999))]).toEqual([expect.stringContaining(UNJUDGED), '201']);
  });

  test('with 2,000 protected Secrets protects the last of them, and no other', async () => {
    await install({
      protectedSecrets: many(2000, (index) => ({ namespaces: [long(index)], names: [`database-${index}-*`] })),
    });
    await cluster.put(secret(long(1999), 'database-1999-root'), secret(long(1999), 'database-1998-root'));
    const remove = async (name) => verdictOf(await cluster.kubectl(['delete', 'secret', name, '-n', long(1999)]));
    expect([await remove('database-1999-root'), await remove('database-1998-root')]).toEqual([
      'deny protected-secret',
      'allow',
    ]);
    await release.stopAll();
  });

  test.each(['enforce', 'warn'])(
    'with 40 group patterns lets a person in 2,000 groups write in %s mode, and sees a source among them',
    async (mode) => {
      await install({ mode, gitopsSources: [{ name: 'pipeline', groups: GROUP_PATTERNS }] });
      const member = 'oidc:platform-deployers-39-eu';
      expect(await create(ordinary, { groups: GROUPS })).toBe('201');
      expect(await create(ordinary, { groups: [...GROUPS, member] })).toContain('[gitops-inline-data]');
      await release.stopAll();
      expect(await create(ordinary, { groups: GROUPS })).toBe('201');
      expect(await create(ordinary, { groups: [member] })).toContain(mode === 'warn' ? '201' : UNJUDGED);
    },
  );

  test('with 2,000 sources knows the last of them, and fails no ordinary write closed', async () => {
    await install({ gitopsSources: many(2000, (index) => ({ name: `p${index}`, users: [`pipeline-${index}`] })) });
    expect(await create(ordinary, { user: 'pipeline-1999' })).toContain('[gitops-inline-data]');
    await release.stopAll();
    expect(await create(ordinary)).toBe('201');
  });

  test('past 1 MiB is refused by Helm, with the limit', async () => {
    const allowlist = many(2500, (index) => ({
      rules: ['legacy-token'],
      names: [`a${index}`],
      reason: 'r'.repeat(400),
    }));
    await expect(release.upgrade({ policy: { allowlist } })).rejects.toThrow('the limit is 1 MiB');
  });
});
