import { expect, test } from 'vitest';
import { readSourceState } from '../../src/cluster/projected-sources.ts';
import { projectionsOf } from '../../src/kinds/projection.ts';

const projecting = (...sources) =>
  projectionsOf({ serviceAccountName: 'web', volumes: [{ name: 'v', projected: { sources } }] });

test('the volume that Kubernetes adds to each Pod is not kept', () => {
  const token = { serviceAccountToken: { path: 'token' } };
  expect(projecting(token, { configMap: { name: 'kube-root-ca.crt' } }, { downwardAPI: {} })).toBeUndefined();
  expect(projecting(token, { configMap: { name: 'settings' } })).toMatchObject([
    [{ name: 'web' }, { name: 'settings' }],
  ]);
});

test.each([{ clusterTrustBundle: { name: 'ca' } }, { podCertificate: { signerName: 'example.com/pods' } }])(
  'a source that is not looked up is never taken to be there: %j',
  async (other) => {
    const [[, source]] = projecting({ secret: { name: 'db' } }, other);
    expect([source.isOptional, await readSourceState(undefined, 'prod', source)]).toEqual([false, 'source unread']);
  },
);
