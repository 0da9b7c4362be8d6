import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startControlPlane } from '../harness/control-plane.ts';
import { app, at, following, later, readingEnv } from '../harness/following.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { CANARY, leaksIn, objectOf, ownerReference, secret, workload } from '../harness/manifests.ts';
import { followPage } from '../harness/manual.ts';
import { freePort, must, run, scratch, scratchFile, start, until } from '../harness/processes.ts';
import { manifest, repository } from '../harness/repository.ts';
import { BINARY, kubeconfigFor, secretgate } from '../harness/secretgate.ts';
import { onCluster } from '../harness/suite.ts';

/** One kubeconfig with a context for each of some others. */
function merged(kubeconfigs) {
  const parts = Object.entries(kubeconfigs).map(([name, file]) => [name, JSON.parse(readFileSync(file, 'utf8'))]);
  const renamed = (section) => parts.map(([name, config]) => ({ ...config[section][0], name }));
  const contexts = parts.map(([name]) => ({ name, context: { cluster: name, user: name } }));
  return scratchFile({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: renamed('clusters'),
    users: renamed('users'),
    contexts,
  });
}

const helmRecord = (namespace, release) =>
  secret(namespace, 'sh.helm.release.v1.shop.v1', {
    type: 'helm.sh/release.v1',
    data: { release: gzipSync(JSON.stringify(release)).toString('base64') },
  });

onCluster('following a value', () => {
  let eu, us, the, both;
  let values = 0;
  const newValue = () => `${CANARY}/${values++}!`;
  const locate = async (input, ...flags) => {
    const result = await secretgate(['locate', '-', '--format=json', '--kubeconfig', eu.kubeconfig, ...flags], {
      input,
    });
    expect(leaksIn(result.output)).toEqual([]);
    return { ...result, ...JSON.parse(result.stdout) };
  };

  beforeAll(async () => {
    [eu, us] = await Promise.all([startControlPlane(), startControlPlane()]);
    the = following(eu);
    both = merged({
      'prod-eu': eu.kubeconfig,
      'prod-us': us.kubeconfig,
      down: kubeconfigFor(`https://127.0.0.1:${await freePort()}`),
    });
  });
  afterAll(() => Promise.all([eu?.stop(), us?.stop()]));

  test('locate finds it in each kind of place, with its users', async () => {
    const [ns, value] = [await the.namespace(), newValue()];
    const auth = { auths: { a: { auth: btoa(`robot:${value}`) } } };
    const literal = { containers: [app({ env: [{ name: 'PW', value }], args: [`--token=${value}`] })] };
    const configured = { containers: [app({ envFrom: [{ configMapRef: { name: 'conf' } }] })] };
    await must(eu.apply(WRITERS.person, secret(ns, 'applied', { stringData: { a: value } })));
    await the.call('PATCH', `${the.secrets(ns)}/applied`, { stringData: { a: 'other' } });
    await eu.put(
      secret(ns, 'db', { data: { password: `${value}\n`, user: 'app' } }),
      secret(ns, 'pull', {
        type: 'kubernetes.io/dockerconfigjson',
        data: { '.dockerconfigjson': JSON.stringify(auth) },
      }),
      objectOf('v1', 'ConfigMap', ns, 'conf', { data: { URL: `amqp://app:${encodeURIComponent(value)}@queue` } }),
      workload('Deployment', readingEnv('db'), { namespace: ns, name: 'reader' }),
      workload('Deployment', readingEnv('db', 'user'), { namespace: ns, name: 'bystander' }),
      workload('Deployment', configured, { namespace: ns, name: 'configured' }),
      workload('Deployment', literal, { namespace: ns, name: 'literal' }),
    );
    await the.running(ns, 'literal-1', literal, at(0), {
      ownerReferences: [ownerReference(await eu.get('deployment', ns, 'literal'))],
    });
    const chart = scratch({
      'Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
      'templates/a.yaml':
        'apiVersion: v1\nkind: Secret\nmetadata: { name: chart }\ndata: { a: {{ .Values.password | b64enc }} }\n',
    });
    for (const password of [value, 'later'])
      await must(eu.helm(['upgrade', '--install', 'shop', chart, '-n', ns, '-f', scratchFile({ password })]));

    const { status, places } = await locate(`${value}\n`);
    expect(status).toBe(1);
    expect(
      places.map(({ kind, name, part, key, remnant, users }) =>
        `${kind} ${name} ${part} ${key}${remnant ? ' remnant' : ''} ${users.map((user) => user.name)}`.trim(),
      ),
    ).toEqual([
      'Secret applied last-applied annotation stringData.a remnant',
      'Secret db key password reader',
      'Secret pull key .dockerconfigjson',
      'Secret sh.helm.release.v1.shop.v1 Helm record config.password remnant',
      'Secret sh.helm.release.v1.shop.v1 Helm record manifest remnant',
      'ConfigMap conf key URL configured',
      'Deployment literal argument spec.template.spec.containers[0].args[0] literal',
      'Deployment literal env PW literal',
    ]);
    expect(await locate(newValue())).toMatchObject({
      status: 0,
      verdict: 'nowhere',
      clusters: [{ cluster: 'test', scope: 'all namespaces' }],
    });
    expect(await locate('app')).toMatchObject({ matchesOnlyWhole: true, places: [{ key: 'user', match: 'whole' }] });
  });

  test('locate cannot tell where it could not search, and names that', async () => {
    const ns = await the.namespace();
    const team = ['--kubeconfig', await the.teamOf(ns)];
    const unsearched = ({ status, clusters }) => [
      status,
      clusters.flatMap(({ notSearched }) => notSearched)[0]?.resource,
    ];
    expect(unsearched(await locate(newValue(), ...team))).toEqual([2, 'secrets']);
    expect(unsearched(await locate(newValue(), ...team, '-n', ns))).toEqual([0, undefined]);
    expect(unsearched(await locate(newValue(), '--kubeconfig', both, '--contexts=prod-*,down'))).toEqual([
      2,
      'the cluster',
    ]);
    await eu.put({ ...helmRecord(ns, {}), data: { release: btoa('broken') } });
    expect(unsearched(await locate(newValue()))).toEqual([2, `secrets ${ns}/sh.helm.release.v1.shop.v1`]);
    await the.call('DELETE', `${the.secrets(ns)}/sh.helm.release.v1.shop.v1`);
  });

  test.for([
    ['locate', CANARY],
    ['locate', '-', CANARY],
    ['locate', `--value=${CANARY}`],
    ['locate', '--from-file', CANARY],
    ['rotation', 'a/b', '--old-value', CANARY],
  ])('a value among the arguments is refused, and not repeated (%#)', async (args) =>
    expect((await the.ask(args)).status).toBe(2),
  );

  test('the prompt does not show the value, and a file counts as people save it', async () => {
    const [ns, value] = [await the.namespace(), newValue()];
    await the.apply('a', ns, 'db', { data: { password: value } });
    const file = scratchFile(Buffer.from(`\uFEFF${value}\r\n`, 'utf16le'));
    expect((await the.ask(['locate', '--from-file', file])).status).toBe(1);

    const typed = join(scratch(), 'typed');
    await must(run('mkfifo', [typed]));
    const command = `'${process.execPath}' '${BINARY}' locate --kubeconfig '${eu.kubeconfig}'`;
    const terminal = start('sh', ['-c', 'script -qec "$0" /dev/null 0<>"$1"', command, typed]);
    await until('the prompt', () => terminal.output.includes('not shown'));
    writeFileSync(typed, `${value}\r`);
    const { status, output } = await terminal.ended;
    expect([status, output.includes(`${ns}/db`), leaksIn(output)]).toEqual([1, true, []]);
  });

  test('rotation --old-value waits for unmarked copies and their containers, and not for remnants', async () => {
    const [ns, other, old] = [await the.namespace(), await the.namespace(), newValue()];
    const present = `${old}2`;
    const rotate = (...flags) => the.ask(['rotation', `${ns}/db`, '--old-value', scratchFile(old), ...flags]);
    const configure = (value) =>
      eu.put(objectOf('v1', 'ConfigMap', other, 'conf', { data: { ini: `password = ${value}\n` } }));
    await eu.put(
      secret(ns, 'db', { data: { password: present, url: `db://app:${old}@db` } }),
      helmRecord(ns, { config: { password: old } }),
    );
    await configure(old);
    expect((await rotate('--key=password')).stdout).toMatch(
      /Not yet[^]*stands in Secret \S+, key "url"[^]*stands in ConfigMap/,
    );

    await eu.put(
      secret(ns, 'db', { data: { password: present, url: `db://app:${present}@db` } }),
      secret(other, 'twin', { data: { pw: present } }),
    );
    await configure(present);
    await the.running(ns, 'by-url', readingEnv('db', 'url'), at(-60));
    await the.running(other, 'by-twin', readingEnv('twin', 'pw'), at(-60));
    await the.running(
      other,
      'by-conf',
      { containers: [app({ envFrom: [{ configMapRef: { name: 'conf' } }] })] },
      at(-60),
    );
    const { json } = await rotate('--key=password', '--format=json');
    expect(json.containers.map(({ pod, state }) => `${pod} ${state}`)).toEqual([
      'by-url behind',
      'by-twin behind',
      'by-conf behind',
    ]);

    await later();
    for (const { namespace, pod } of json.containers) await the.setStart(namespace, pod, at(0));
    expect(await rotate()).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/mistyped old value[^]*Remnants.*Helm record/),
    });
    const several = (...flags) => the.ask(['rotation', `${ns}/db`, ...flags], both);
    expect((await several('--contexts=prod-eu,down')).status).toBe(2);
    expect((await several('--contexts=prod-*')).status).toBe(2);
    expect((await several('--contexts=prod-*', `--assume=Secret/${ns}/db`)).status).toBe(0);
  });

  test('rotation --old-value seeks the password of an old URL, and takes no user name for a weak password', async () => {
    const [ns, old] = [await the.namespace(), newValue()];
    const statusFor = async (value) =>
      (await the.ask(['rotation', `${ns}/db`, '--old-value', scratchFile(value)])).status;
    await eu.put(
      secret(ns, 'db', { data: { username: 'otterbank', password: newValue() } }),
      secret(ns, 'other', { data: { 'a.gz': gzipSync(old) } }),
    );
    expect([await statusFor(`db://app:${encodeURIComponent(old)}@db`), await statusFor('otterbank')]).toEqual([1, 0]);
  });

  test('rotation --old-value sees that nothing was rotated, however the value was copied', async () => {
    const [ns, value] = [await the.namespace(), newValue()];
    await eu.put(secret(ns, 'db', { data: { password: value } }));
    const copies = [`DB_PASSWORD=${value}\n`, `"${value}"\n`, `db://app:${encodeURIComponent(value)}@earlier-host`];
    for (const copied of copies)
      expect((await the.ask(['rotation', `${ns}/db`, '--old-value', scratchFile(copied)])).status).toBe(1);
  });

  test('check --live puts the live ones first, in any format, and no audit says that two values are equal', async () => {
    const [ns, live] = [await the.namespace(), newValue()];
    await eu.put(secret(ns, 'moved', { data: { a: live } }), secret(ns, 'twin', { data: { a: live } }));
    const cwd = scratch({
      'a.yaml': manifest('a', { password: newValue() }),
      'values.yaml': `url: amqp://app:${encodeURIComponent(`${CANARY}-x`)}@q\npassword: ${live}\n`,
    });
    const check = async (...flags) => {
      const result = await secretgate(['check', '--live', '--kubeconfig', both, ...flags], { cwd });
      expect(leaksIn(result.output)).toEqual([]);
      return result;
    };
    const livenessIn = ({ status, stdout }) => [status, ...JSON.parse(stdout).findings.map((finding) => finding.live)];
    expect(livenessIn(await check('--context=prod-eu', '--format=json'))).toEqual([1, true, false, false]);
    expect(livenessIn(await check('--contexts=prod-eu,down', '--format=json'))).toEqual([2, true, null, null]);
    for (const format of ['text', 'sarif', 'junit', 'github']) {
      const { stdout } = await check('--context=prod-eu', `--format=${format}`);
      expect(stdout).toMatch(new RegExp(`Live in cluster prod-eu: Secret ${ns}/moved[^]*Not in this cluster`));
    }
    const { findings } = await the.json('audit', '-n', ns);
    expect(findings.filter(({ message }) => /moved|twin/.test(message))).toEqual([]);
  });

  test('the manual takes a leak from the history to a yes, on two clusters', async () => {
    const [old, present] = [`${CANARY}-old`, `${CANARY}-new`];
    const users = [
      [eu, 'shop', readingEnv('db')],
      [us, 'shop', readingEnv('db')],
      [us, 'reports', readingEnv('source', 'url')],
    ];
    for (const [cluster, namespace, spec] of users) {
      const there = following(cluster);
      await there.namespace(namespace);
      const data = namespace === 'shop' ? { password: old } : { url: `postgres://app:${old}@db` };
      await cluster.put(
        secret(namespace, namespace === 'shop' ? 'db' : 'source', { data }),
        workload('Deployment', spec, { namespace }),
      );
      await there.running(namespace, 'web-1', spec, at(-60), {
        ownerReferences: [ownerReference(await cluster.get('deployment', namespace, 'web'))],
      });
    }
    await us.put(helmRecord('shop', { config: { db: { password: old } } }));
    const { cwd, commit, write } = await repository();
    await commit({ 'apps/mail.yaml': manifest('mail', { password: newValue() }) });
    await commit({ 'apps/db.yaml': manifest('db', { password: old }) });
    await commit({ 'apps/db.yaml': null });
    write({ 'new-password': present, 'new-url': `postgres://app:${present}@db` });

    // There is no kubelet, so this restarts each container once its Deployment asks for it.
    let kubelets;
    async function restartWhenAsked([cluster, namespace]) {
      await until(
        'the restart',
        async () => (await cluster.get('deployment', namespace, 'web')).spec.template.metadata.annotations,
      );
      await later();
      await following(cluster).setStart(namespace, 'web-1', at(0));
    }
    const before = { '--wait': () => void (kubelets = Promise.all(users.map(restartWhenAsked))) };
    const output = await followPage('docs/leaks.md', { cwd, env: { KUBECONFIG: both }, before });
    await kubelets;
    expect([output.includes('be revoked? Yes'), leaksIn(output)]).toEqual([true, []]);
  });
});
