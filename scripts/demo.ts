// npm run demo [-- --keep]: the chart on a real control plane, from a refusal to a password that may be revoked.
import { once } from 'node:events';
import { dump } from 'js-yaml';
import { HOUR, timeOf } from '../src/text/time.ts';
import { startControlPlane } from '../test/harness/control-plane.ts';
import { at, following, later, readingEnv } from '../test/harness/following.ts';
import { WRITERS } from '../test/harness/kubectl.ts';
import { secret, token, tracking } from '../test/harness/manifests.ts';
import { scratch } from '../test/harness/processes.ts';
import { provide } from '../test/harness/programs.ts';
import { installRelease } from '../test/harness/release.ts';
import { secretgate } from '../test/harness/secretgate.ts';

// Exiting is what ends the control plane and removes its files.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit());

const path = process.env.PATH;
provide();
console.log(
  'Starting etcd, kube-apiserver and the chart on loopback. There is no node, so no container really runs...',
);
const ns = 'payments';
const policy = {
  recordChanges: true,
  exceptions: { delegated: { namespaces: [ns], rules: ['gitops-string-data'] } },
};
const cluster = await startControlPlane();
const release = await installRelease(cluster, { policy });
const replica = await release.startReplica();
await release.settled();
const pods = following(cluster);
await pods.namespace(ns);

async function setPolicy(changes: object): Promise<void> {
  await release.upgrade({ policy: { ...policy, ...changes } });
  await release.settled();
}

async function show(title: string, writer: object, manifest: object): Promise<void> {
  console.log(`\n== ${title}\n$ kubectl apply -f -\n${(await cluster.apply(writer, manifest)).output.trim()}`);
}

const stringData = { password: 'correct-horse' };
const fromGit = secret(ns, 'db', { annotations: tracking(ns, 'db'), stringData });
const cwd = scratch({
  'apps/db.yaml': dump(secret(ns, 'db', { stringData }), { skipInvalid: true }),
  'old-password': stringData.password,
});

async function command(title: string, ...args: string[]): Promise<void> {
  const { output } = await secretgate(args, { cwd, env: { KUBECONFIG: cluster.kubeconfig } });
  console.log(`\n== ${title}\n$ secretgate ${args.join(' ')}\n${output.trim()}`);
}

await show('Argo CD applies stringData', WRITERS.argo, fromGit);
await show(
  'A person applies an immutable Secret',
  WRITERS.person,
  secret(ns, 'signing', { immutable: true, stringData: { key: 'another-value' } }),
);
await show('A person applies a legacy token', WRITERS.person, token(ns, 'robot'));
await command('A way out for the team', 'exception', `${ns}/db`, '--rule=gitops-string-data', '--reason=Migration');
await setPolicy({ mode: 'warn' });
await show('Argo CD again, in warn mode', WRITERS.argo, fromGit);
await setPolicy({});

await pods.running(ns, 'web', readingEnv('db'), timeOf(Date.now() - HOUR));
await command('What would be refused if it were written again?', 'audit', '-n', ns);
await command('Where does it come from, and who uses it?', 'explain', `${ns}/db`);
await command('Is the password in Git still live?', 'check', 'apps', '--live');
await command('Where else is it?', 'locate', '--from-file=old-password');
await command('The fix', 'fix', 'apps', '--to=external-secret', '--store=ClusterSecretStore/vault');

const rotation = ['rotation', `${ns}/db`, '--old-value=old-password', '--key=password', `--since=${at(0)}`];
await later();
await pods.apply('vault-sync', ns, 'db', { data: { password: 'battery-staple' } });
await command('The password has changed in the vault. May the old one be revoked?', ...rotation);
await later();
await pods.setStart(ns, 'web', at(0));
await command('And once the container has restarted?', ...rotation);

await setPolicy({
  level: 'strict',
  requirements: [{ namespaces: [ns], origins: ['external-secret'], maxAgeDays: 90 }],
});
await show(
  "At the level strict, Argo CD applies a chart's base64 data",
  WRITERS.argo,
  secret('default', 'cache', { data: stringData }),
);
await show(
  'Where Secrets must come from the vault, a person applies one',
  WRITERS.person,
  secret(ns, 'api', { stringData }),
);
await command("The auditor's question", 'inventory', '-n', ns);

console.log("\n== The log's lines about payments, which have key names and no values");
for (const line of replica.logs()) if (line.request?.secret?.namespace === ns) console.log(JSON.stringify(line));

if (process.argv.includes('--keep')) {
  console.log('\nStill running; Ctrl-C ends it. In another terminal:');
  console.log(`  export KUBECONFIG=${cluster.kubeconfig}`);
  if (process.env.PATH !== path) console.log(`  export PATH=${process.env.PATH?.split(':')[0]}:$PATH`);
  await once(replica.child, 'close');
}
await release.stopAll();
await cluster.stop();
