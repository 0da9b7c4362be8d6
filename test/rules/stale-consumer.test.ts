import { expect, test } from 'vitest';
import { NO_CLUSTER } from '../../src/cluster/lookups.ts';
import { POD } from '../../src/kinds/pod.ts';
import { listedSubject } from '../../src/survey/listed-object.ts';
import { Scan } from '../../src/scan/scan.ts';
import { storedSecretSubject } from '../../src/survey/stored-secret.ts';
import { HOUR, timeOf } from '../../src/text/time.ts';
import { secret, workload } from '../harness/manifests.ts';
import { NOW, policyOf } from '../harness/reviews.ts';

const entry = (key, seconds) => ({
  manager: key,
  time: timeOf(NOW + seconds * 1000),
  fieldsV1: { 'f:data': { [`f:${key}`]: {} } },
});
const env = (key) => ({ env: [{ valueFrom: { secretKeyRef: { name: 'db', key } } }] });
const mount = (more) => ({ volumeMounts: [{ name: 'v', ...more }] });

test.each([
  [env('new'), {}, true],
  [env('old'), {}, false],
  [{ envFrom: [{ secretRef: { name: 'db' } }] }, {}, true],
  [mount({ subPath: 'new' }), {}, true],
  [mount({ subPath: 'old' }), {}, false],
  [mount(), {}, false],
  [mount(), { immutable: true }, true],
])('%j of a Secret with %j: %s', async (container, fields, fires) => {
  const scan = new Scan('audit', policyOf());
  const metadata = { creationTimestamp: timeOf(NOW - HOUR), managedFields: [entry('old', -60), entry('new', 60)] };
  scan.add(
    await storedSecretSubject(
      secret('shop', 'db', { data: { old: 'x', new: 'y' }, metadata, ...fields }),
      policyOf(),
      NO_CLUSTER,
      NOW,
    ),
    [],
  );
  const pod = workload('Pod', {
    containers: [{ name: 'app', ...container }],
    volumes: [{ name: 'v', secret: { secretName: 'db' } }],
  });
  const status = { containerStatuses: [{ name: 'app', state: { running: { startedAt: timeOf(NOW) } } }] };
  scan.add(listedSubject({ ...pod, status }, POD, NOW), []);
  expect(scan.finish().findings.some(({ rule }) => rule === 'stale-consumer')).toBe(fires);
});
