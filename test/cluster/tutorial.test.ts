import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startControlPlane } from '../harness/control-plane.ts';
import { CANARY, secret } from '../harness/manifests.ts';
import { followPage } from '../harness/manual.ts';
import { scratch, scratchFile } from '../harness/processes.ts';
import { ROOT } from '../harness/programs.ts';
import { installRelease } from '../harness/release.ts';
import { onCluster } from '../harness/suite.ts';

onCluster('the tutorial', () => {
  test('goes from an empty cluster to enforcing, and the other pages follow', async () => {
    const cluster = await startControlPlane();
    const release = await installRelease(cluster, { policy: { mode: 'warn' } });
    await release.startReplica();
    const cwd = scratch();
    symlinkSync(join(ROOT, 'charts'), join(cwd, 'charts'));
    // No Pod becomes ready without a node, and the replica above listens on ports of its own.
    const helm = `helm() { command helm \${@/--wait/} -f '${scratchFile(release.ports)}' && until secretgate doctor >/dev/null; do :; done; }`;
    const env = { KUBECONFIG: cluster.kubeconfig };
    try {
      expect(await followPage('docs/install.md', { cwd, env, before: { 'cat > my-values': helm } })).toContain(
        'Help: https://wiki.example.com/secrets',
      );
      await cluster.put(secret(await cluster.namespace('shop'), 'db', { data: { password: CANARY } }));
      const repository = scratch({
        'apps/shop/db.yaml': `apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n  namespace: shop\nstringData:\n  password: ${CANARY}\n`,
      });
      for (const page of ['teams', 'audit', 'check', 'deletion', 'certificates', 'operations'])
        await followPage(`docs/${page}.md`, { cwd: repository, env });
    } finally {
      await release.stopAll().then(() => cluster.stop());
    }
  });
});
