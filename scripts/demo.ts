import { once } from 'node:events';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { HOUR, timeOf } from '../src/text/time.ts';
import { startControlPlane } from '../test/harness/control-plane.ts';
import { WRITERS } from '../test/harness/kubectl.ts';
import { secret, token, tracking, workload } from '../test/harness/manifests.ts';
import { scratch, until } from '../test/harness/processes.ts';
import { provide } from '../test/harness/programs.ts';
import { registerWebhook } from '../test/harness/register.ts';
import { secretgate, startWebhook } from '../test/harness/secretgate.ts';

// Exiting is what ends the control plane and removes its files.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit());

const path = process.env.PATH;
provide();
console.log('Starting etcd, kube-apiserver, kube-controller-manager and secretgate on loopback...');
const cluster = await startControlPlane({ controllers: true });
const webhook = await startWebhook({ kubeconfig: cluster.kubeconfig });
await registerWebhook(cluster, webhook);
const ns = await cluster.namespace('payments');

async function show(title: string, writer: object, manifest: object): Promise<void> {
  console.log(`\n== ${title}\n$ kubectl apply -f -\n${(await cluster.apply(writer, manifest)).output.trim()}`);
}

const stringData = { password: 'correct-horse' };
const fromGit = secret(ns, 'db', { annotations: tracking(ns, 'db'), stringData });
await show('Argo CD applies stringData', WRITERS.argo, fromGit);
await show(
  'A person applies an immutable Secret',
  WRITERS.person,
  secret(ns, 'signing', { immutable: true, stringData }),
);
await show('A person applies a legacy token', WRITERS.person, token(ns, 'robot'));
await webhook.setPolicy({ mode: 'warn' });
await show('Argo CD again, in warn mode', WRITERS.argo, fromGit);
await webhook.setPolicy({ mode: 'enforce' });

const cwd = scratch({ 'apps/db.yaml': dump(fromGit, { skipInvalid: true }), 'old-password': stringData.password });
async function command(title: string, ...args: string[]): Promise<void> {
  const { output } = await secretgate(args, { cwd, env: { KUBECONFIG: cluster.kubeconfig } });
  console.log(`\n== ${title}\n$ secretgate ${args.join(' ')}\n${output.trim()}`);
}

// There is no node, so the Pod's status is written here.
const containers = [{ name: 'web', image: 'web', envFrom: [{ secretRef: { name: 'db' } }] }];
await until('the Pod', () => cluster.put(workload('Pod', { containers }, { namespace: ns })));
const state = { running: { startedAt: timeOf(Date.now() - HOUR) } };
await cluster.api('PATCH', `/api/v1/namespaces/${ns}/pods/web/status`, {
  status: { phase: 'Running', containerStatuses: [{ name: 'web', image: 'web', state }] },
});
await command('What would enforcing refuse?', 'audit', '-n', ns);
await command('Where does it come from, and who uses it?', 'explain', `${ns}/db`);
await command('Is the password in Git still live?', 'check', 'apps', '--live');
await command('Where else is it?', 'locate', '--from-file=old-password');
await command('The fix', 'fix', 'apps', '--to=external-secret', '--store=ClusterSecretStore/vault');
await command('May the old password be revoked?', 'rotation', `${ns}/db`, '--old-value=old-password');
await command('A way out for the team', 'exception', `${ns}/db`, '--rule=gitops-string-data', '--reason=Migration');

await webhook.setPolicy({ level: 'strict' });
await show(
  "At the level strict, Argo CD applies a chart's base64 data",
  WRITERS.argo,
  secret(ns, 'cache', { data: stringData }),
);
await webhook.setPolicy({ requirements: [{ namespaces: [ns], origins: ['external-secret'], maxAgeDays: 90 }] });
await show(
  'Where Secrets must come from the vault, a person applies one',
  WRITERS.person,
  secret(ns, 'api', { stringData }),
);
await command("The auditor's question", 'inventory', '-n', ns, '--policy', join(webhook.folder, 'policy.yaml'));

console.log('\n== The log, which has key names and no values');
for (const line of webhook.logs()) if (line.rule) console.log(JSON.stringify(line));

if (process.argv.includes('--keep')) {
  console.log(
    `\nStill running; Ctrl-C ends it. The policy is ${join(webhook.folder, 'policy.yaml')}. In another terminal:`,
  );
  console.log(`  export KUBECONFIG=${cluster.kubeconfig}`);
  if (process.env.PATH !== path) console.log(`  export PATH=${process.env.PATH?.split(':')[0]}:$PATH`);
  await once(webhook.child, 'close');
}
await Promise.all([webhook.stop(), cluster.stop()]);
