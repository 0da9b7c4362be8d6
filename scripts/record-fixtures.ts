// Records the reviews in test/fixtures from a real API server.
import { writeFileSync } from 'node:fs';
import { startControlPlane } from '../test/harness/control-plane.ts';
import { flagsOf, WRITERS } from '../test/harness/kubectl.ts';
import { fluxLabels, secret, token, tracking } from '../test/harness/manifests.ts';
import { must } from '../test/harness/processes.ts';
import { provide } from '../test/harness/programs.ts';
import { registerRecorder } from '../test/harness/register.ts';

provide();
const cluster = await startControlPlane();
const recorder = await registerRecorder(cluster);

const ns = await cluster.namespace('payments');
const { argo, flux, helmController, person } = WRITERS;
const values = { password: 'example-only' };
const tracked = (name: string, fields: object): object =>
  secret(ns, name, { annotations: tracking(ns, name), ...fields });

const writes = {
  'argocd-string-data': () => cluster.apply(argo, tracked('db', { stringData: values })),
  'argocd-string-data-update': () => cluster.apply(argo, tracked('db', { stringData: { password: 'example-too' } })),
  'argocd-data': () => cluster.apply(argo, tracked('api', { data: values })),
  'helm-controller-string-data': () => cluster.apply(helmController, secret(ns, 'cache', { stringData: values })),
  'flux-data': () =>
    cluster.apply(flux, secret(ns, 'queue', { labels: fluxLabels('flux-system', 'apps'), data: values })),
  'person-string-data': () => cluster.apply(person, secret(ns, 'mail', { stringData: values })),
  'person-immutable': () =>
    cluster.kubectl(['create', ...flagsOf(person)], secret(ns, 'signing', { immutable: true, data: values })),
  'person-legacy-token': () => cluster.kubectl(['create', ...flagsOf(person)], token(ns, 'robot')),
  'person-delete': () => cluster.kubectl(['delete', 'secret', 'mail', '-n', ns, ...flagsOf(person)]),
};
for (const [name, write] of Object.entries(writes)) {
  await must(write());
  writeFileSync(`test/fixtures/${name}.json`, `${JSON.stringify(recorder.requests.at(-1).body, null, 2)}\n`);
}
recorder.stop();
await cluster.stop();
