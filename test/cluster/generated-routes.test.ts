import { join } from 'node:path';
import { expect, test } from 'vitest';
import { documentsIn } from '../../src/repository/documents.ts';
import { amended, routesOf } from '../check/generated-routes.ts';
import { chance } from '../harness/chance.ts';
import { checked } from '../harness/check.ts';
import { must, run, scratch } from '../harness/processes.ts';
import { onCluster } from '../harness/suite.ts';

const SEEDS = Array.from({ length: Number(process.env.GENERATED ?? 60) }, (_, index) => index + 1);
const requirements = [{ namespaces: ['shop'], origins: ['external-secret'], stores: ['ClusterSecretStore/vault'] }];

/** The namespaces in which the real kustomize leaves a Secret that is not from the vault. */
async function strayIn(files, way) {
  const { stdout } = await must(run('kustomize', ['build', join(scratch(amended(files, way)), way.path)]));
  const objects = [...documentsIn(stdout, false)].flatMap(({ value }) => value ?? []);
  return objects
    .filter(({ kind, data, spec }) => (kind === 'Secret' && data !== undefined) || spec?.secretStoreRef.name === 'own')
    .map(({ metadata }) => metadata.namespace ?? way.defaultNamespace);
}

onCluster('check, beside what kustomize builds for Flux and Argo CD,', () => {
  test.for(SEEDS)('denies exactly what breaks a requirement, or lists a doubt: seed %i', async (seed) => {
    const { files, applied } = routesOf(chance(seed));
    const stray = (await Promise.all(applied.map((way) => strayIn(files, way)))).flat();
    const amendsMore = ({ amends }) => amends?.patches !== undefined || amends?.components.length > 0;
    const mayMoveLast = /metadata[./]namespace/.test(JSON.stringify(files));
    const isPlain =
      applied.every((way) => way.amends && !amendsMore(way)) && !mayMoveLast && !stray.includes(undefined);
    for (const render of [false, true]) {
      const { findings, skipped, failed } = await checked(files, { render, policy: { requirements } });
      const isDenied = findings.some(({ rule, action }) => rule === 'required-origin' && action === 'deny');
      const context = JSON.stringify({ render, stray, files });
      expect(failed, context).toEqual([]);
      if (render && isPlain) expect(skipped, context).toEqual([]);
      // Only a build shows that a patch has deleted what is denied.
      const mayOverlook = JSON.stringify(files).includes('$patch') && !(render && isPlain) && isDenied;
      if (skipped.length === 0 && !mayOverlook) expect(isDenied, context).toBe(stray.includes('shop'));
    }
  });
});
