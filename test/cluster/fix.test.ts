import { chmodSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { dump, load, loadAll } from 'js-yaml';
import { beforeAll, expect, test } from 'vitest';
import { readingEnv } from '../harness/following.ts';
import { CANARY, kustomization, leaksIn, objectOf, secret, workload } from '../harness/manifests.ts';
import { followPage } from '../harness/manual.ts';
import { must, run, scratch, start, until } from '../harness/processes.ts';
import { manifest, repository } from '../harness/repository.ts';
import { BINARY, secretgate } from '../harness/secretgate.ts';
import { onCluster } from '../harness/suite.ts';

const PLAIN = manifest('db\n  namespace: shop', { password: CANARY });
const keyOf = (prefix) => fc.stringMatching(/^[a-z][-._a-z]{0,8}$/).map((key) => prefix + key);
const text = fc.oneof(
  fc.string({ unit: 'grapheme' }),
  fc.constantFrom('yes', '0644', 'a\n\n', ' # b', 'a\r\nb', '{{ .Alerts }} fired\n'),
);
const GENERATED = fc
  .sample(
    fc.record({
      data: fc.dictionary(keyOf('d'), fc.uint8Array({ minLength: 1 }), { maxKeys: 3 }),
      stringData: fc.dictionary(keyOf('s'), text, { maxKeys: 3 }),
      immutable: fc.boolean(),
    }),
    { seed: 1, numRuns: 12 },
  )
  .map(({ stringData, ...rest }, index) =>
    secret('shop', `s${index}-v1`, {
      ...rest,
      type: 'example.com/login',
      labels: { tier: 'a' },
      annotations: { note: 'b' },
      stringData: { ...stringData, password: CANARY },
    }),
  );

/** What the API server would store. */
function stored({
  metadata: { name, namespace, labels, annotations },
  type,
  immutable = false,
  data,
  stringData = {},
}) {
  const folded = Object.entries(stringData).map(([key, value]) => [key, Buffer.from(value).toString('base64')]);
  const values = Object.entries({ ...data, ...Object.fromEntries(folded) }).map(([key, value]) => [key, value ?? '']);
  return { name, namespace, labels, annotations, type, immutable, data: Object.fromEntries(values) };
}

onCluster('fix', () => {
  let keys, sealing, sopsRules;
  const STORE = ['--to=external-secret', '--store=ClusterSecretStore/vault'];

  async function fixed(files, ...flags) {
    const made = await repository();
    await made.commit(files);
    const again = async (env) => {
      const result = await secretgate(['fix', '.', '--write', ...flags], { cwd: made.cwd, env });
      expect(leaksIn(result.output)).toEqual([]);
      return result;
    };
    return { ...made, ...(await again()), again, read: (name) => readFileSync(join(made.cwd, name), 'utf8') };
  }
  const generatedFiles = () =>
    Object.fromEntries(GENERATED.map((one, index) => [`${index}.yaml`, dump(one, { skipInvalid: true })]));
  async function expectCleanAndSettled({ status, check, again, git }) {
    expect([status, await check('--fail-on=warn')]).toMatchObject([0, { status: 0, found: [] }]);
    await git('add', '--all');
    expect([(await again()).status, await git('diff', '--name-only')]).toEqual([0, '']);
  }

  beforeAll(async () => {
    keys = scratch();
    await must(
      run(
        'openssl',
        ['req', '-x509', '-nodes', '-newkey', 'rsa:2048', '-subj', '/O=test', '-keyout', 'key.pem', '-out', 'cert.pem'],
        { cwd: keys },
      ),
    );
    const [, age] = /(age1\w+)/.exec((await must(run('age-keygen', ['-o', 'age.txt'], { cwd: keys }))).stderr);
    sealing = ['--to=sealed-secret', `--cert=${keys}/cert.pem`];
    sopsRules = { '.sops.yaml': { creation_rules: [{ age }] } };
  });
  const unsealed = async (input) =>
    JSON.parse(
      (
        await must(
          run('kubeseal', ['--recovery-unseal', `--recovery-private-key=${keys}/key.pem`, '-o=json'], { input }),
        )
      ).stdout,
    );

  test('what kubeseal has sealed unseals to the same Secret', async () => {
    const result = await fixed(generatedFiles(), ...sealing);
    for (const [index, one] of GENERATED.entries())
      expect(stored(await unsealed(result.read(`${index}.yaml`)))).toEqual(stored(one));
    expect(result.stderr).toMatch(
      /annotate secret s0-v1 -n shop .*Prune=false.*managed=true[^]*check --history --live/,
    );
    await expectCleanAndSettled(result);
  });

  test('what sops has encrypted decrypts to the same Secret, and a Kustomization that cannot is named', async () => {
    const result = await fixed(
      { ...generatedFiles(), ...sopsRules, 'flux/apps.yaml': kustomization('flux', 'apps', { path: './' }) },
      '--to=sops',
    );
    for (const [index, one] of GENERATED.entries()) {
      const { stdout } = await must(
        run('sops', ['decrypt', `${index}.yaml`], { cwd: result.cwd, env: { SOPS_AGE_KEY_FILE: `${keys}/age.txt` } }),
      );
      expect([stored(load(stdout)), load(result.read(`${index}.yaml`)).metadata.name]).toEqual([
        stored(one),
        one.metadata.name,
      ]);
    }
    expect(result.stderr).toContain('Kustomization "apps" lacks it');
    await expectCleanAndSettled(result);
  });

  test('an ExternalSecret refers to the credentials, keeps the configuration, and lists what to store', async () => {
    const plain = secret('shop', 'db', {
      data: { 'app.jks': Buffer.from([255, 0]) },
      stringData: { password: CANARY, description: '{{ a }} is down' },
    });
    const result = await fixed({ 'db.yaml': plain }, ...STORE);
    expect(JSON.parse(result.read('db.yaml')).spec).toEqual({
      secretStoreRef: { kind: 'ClusterSecretStore', name: 'vault' },
      target: {
        name: 'db',
        template: { type: 'Opaque', mergePolicy: 'Merge', data: { description: '{{ "{{" }} a }} is down' } },
      },
      data: [
        { secretKey: 'app.jks', remoteRef: { key: 'shop/db', property: 'app.jks', decodingStrategy: 'Base64' } },
        { secretKey: 'password', remoteRef: { key: 'shop/db', property: 'password' } },
      ],
    });
    expect(result.stderr).toMatch(/shop\/db, property app.jks, in base64.*\n.*shop\/db, property password/);
    await expectCleanAndSettled(result);

    result.write({ 'new.yaml': PLAIN });
    expect([await result.again(), result.read('new.yaml')]).toMatchObject([
      { status: 1, stderr: expect.stringContaining('not committed') },
      PLAIN,
    ]);
  });

  test('other documents, comments, line ends and the mode stay, also around an item of a List', async () => {
    const before = '\uFEFF# Head\napiVersion: v1\nkind:   Service   # odd\nmetadata: {name: a}\n--- # Next\n# Above\n';
    const inner = `apiVersion: v1\nkind: Secret # Beside\nmetadata: { name: db, namespace: shop }\ndata:\n  password: ${btoa(CANARY)} # ${CANARY}\nstringData:\n  run.sh: |\n    a\n    # in a value\n`;
    const between = '# Below\n---\napiVersion: v1\nkind: List\nitems:\n- {kind: ConfigMap, mode: 0644}\n';
    const item = `- ${PLAIN.replace('db', 'cache').replace(/\n(?=.)/g, '\n  ')}`;
    const after = '# Last\n- {kind: ConfigMap}';
    const crlf = (lines) => lines.replaceAll('\n', '\r\n');
    const made = await repository();
    await made.commit({ 'a.yaml': crlf(before + inner + between + item + after) });
    chmodSync(join(made.cwd, 'a.yaml'), 0o640);
    const { stdout } = await must(secretgate(['fix', 'a.yaml', '--write', ...sealing], { cwd: made.cwd }));
    const [first, second] = loadAll(stdout).map((object) => dump(object, { lineWidth: -1, noArrayIndent: true }));
    const asItem = `- ${second.replace(/\n(?=.)/g, '\n  ')}`;
    expect(readFileSync(join(made.cwd, 'a.yaml'), 'utf8')).toBe(
      crlf(`${before}# Beside\n${first}${between}${asItem}${after}`),
    );
    expect(statSync(join(made.cwd, 'a.yaml')).mode & 0o777).toBe(0o640);
  });

  const base = { 'base/db.yaml': PLAIN, 'base/kustomization.yaml': { resources: ['db.yaml'] } };
  const overlay = (name, fields) => ({ [`${name}/kustomization.yaml`]: { resources: ['../base'], ...fields } });

  test.for([
    [overlay('prod', { namespace: 'prod' }), 'prod'],
    [{ 'flux.yaml': kustomization('flux', 'apps', { path: './base', targetNamespace: 'live' }) }, 'live'],
  ])(
    'it seals for the namespace that is built, also if that is set outside the paths (%#)',
    async ([files, namespace]) => {
      const { cwd, commit } = await repository();
      await commit({ ...base, ...files });
      const { stdout } = await must(secretgate(['fix', 'base', ...sealing], { cwd }));
      expect([(await unsealed(stdout)).metadata.namespace, readFileSync(join(cwd, 'base/db.yaml'), 'utf8')]).toEqual([
        namespace,
        PLAIN,
      ]);
    },
  );

  test.for([
    ['several namespaces', { ...base, ...overlay('a', { namespace: 'a' }), ...overlay('b', { namespace: 'b' }) }],
    [
      'several namespaces (live, stage)',
      {
        ...base,
        ...overlay('stage', { namespace: 'stage' }),
        ...overlay('prod'),
        'flux.yaml': kustomization('flux', 'apps', { path: './prod', targetNamespace: 'live' }),
      },
    ],
    ['namespace is filled in later', { ...base, ...overlay('a', { namespace: '${NS}' }) }],
    ['which namespace', { 'db.yaml': manifest('db', { password: CANARY }) }],
    ['overlay renames', { ...base, ...overlay('a', { namePrefix: 'a-' }) }],
    ['overlay patches', { ...base, ...overlay('a', { patches: [{ target: { kind: 'Secret' }, patch: '[]' }] }) }],
    ['is a patch', { ...base, ...overlay('a', { patches: [{ path: 'p.yaml' }] }), 'a/p.yaml': PLAIN }],
    ["chart's template", { 'Chart.yaml': 'name: a', 'templates/a.yaml': PLAIN }],
    [
      'kustomize generator',
      { 'kustomization.yaml': { secretGenerator: [{ name: 'a', literals: [`token=${CANARY}`] }] } },
    ],
    [
      'outside a Secret',
      {
        'a.yaml': workload('Pod', {
          containers: [{ ...readingEnv().containers[0], env: [{ name: 'TOKEN', value: CANARY }] }],
        }),
      },
    ],
    ['filled in later', { 'db.yaml': `${PLAIN}  token: \${TOKEN}\n` }],
    ['repeated key', { 'db.yaml': `${PLAIN}  password: other\n` }],
    [
      'repeats one of its credentials',
      { 'db.yaml': secret('shop', 'db', { data: { password: CANARY }, annotations: { was: CANARY } }) },
    ],
  ])('it leaves the files alone, and says: %s', async ([words, files]) => {
    const { status, stderr, git } = await fixed(files, ...sealing);
    expect([status, stderr, await git('status', '--short')]).toEqual([1, expect.stringContaining(words), '']);
  });

  test.for([
    { apiVersion: 'v1', kind: 'List', items: [load(PLAIN)] },
    `${PLAIN}---\n${JSON.stringify(objectOf('v1', 'Service', 'shop', 'a'))}`,
  ])('for sops, it says to split a List or a mixed file (%#)', async (content) => {
    expect(await fixed({ ...sopsRules, 'a.yaml': content }, '--to=sops')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('split it'),
    });
  });

  test.for([
    ['only comments', `${PLAIN}---\n# kind: Secret\n`],
    ['put that in quotes', `${PLAIN}  expires: 2024-01-01\n`],
    ['put that in quotes', `${PLAIN}  y: a\n`],
    ['repeats a value', `# echo -n "hunter2"\n${manifest('db', { password: 'hunter2' })}`],
  ])('it refuses what sops would change or leave readable: %s (%#)', async ([words, content]) => {
    const { status, stderr, read } = await fixed({ ...sopsRules, 'a.yaml': content }, '--to=sops');
    expect([status, stderr, read('a.yaml')]).toEqual([1, expect.stringContaining(words), content]);
  });

  test('sops gets no empty document, and a rule may choose the values in its own way', async () => {
    const [rule] = sopsRules['.sops.yaml'].creation_rules;
    const config = { creation_rules: [{ ...rule, unencrypted_regex: '^(apiVersion|kind|metadata|type)$' }] };
    const result = await fixed({ '.sops.yaml': config, 'a.yaml': `---\n${PLAIN}---\n\n---\n` }, '--to=sops');
    expect(loadAll(result.read('a.yaml')).map(({ kind }) => kind)).toEqual(['Secret']);
    await expectCleanAndSettled(result);
  });

  test("it names an overlay's labels and a comment that keeps the value, and a patch by label is about others", async () => {
    const { status, stderr, read } = await fixed(
      {
        ...base,
        'base/db.yaml': `# It is ${CANARY}.\n${PLAIN}  pin: hunter2 # echo "hunter2"\n`,
        ...overlay('a', {
          labels: [{ pairs: { 'argocd.argoproj.io/secret-type': 'repository' } }],
          patches: [{ target: { labelSelector: 'app=web' }, patch: '[]' }],
        }),
      },
      ...sealing,
    );
    expect(stderr).toMatch(
      /base\/db.yaml:1\n.*comment repeats[^]*db \(base\/db.yaml\): argocd.argoproj.io\/secret-type/,
    );
    expect([status, read('base/db.yaml').includes('hunter2')]).toEqual([1, false]);
  });

  test.for([
    [[], { host: 'db', port: '5432' }],
    [['--all-keys'], undefined],
  ])('with %j, an ExternalSecret keeps only what is surely configuration', async ([flags, kept]) => {
    const stringData = {
      password: CANARY,
      admin: 'Welcome1!',
      MAIL_APP: 'qzvk xwpt mhbd rjna',
      server: 'app/otter@db',
      host: 'db',
      port: '5432',
    };
    const { read, stderr } = await fixed({ 'db.yaml': secret('shop', 'db', { stringData }) }, ...STORE, ...flags);
    expect(JSON.parse(read('db.yaml')).spec.target.template.data).toEqual(kept);
    expect(stderr.includes('db (db.yaml): host, port')).toBe(kept !== undefined);
  });

  test('a program that fails halfway, or an interrupt, leaves every file as it was, and no value is an argument', async () => {
    const { cwd, commit, git } = await repository();
    await commit({ 'a.yaml': PLAIN, 'b.yaml': PLAIN });
    const real = (await must(run('sh', ['-c', 'command -v kubeseal']))).stdout.trim();
    function secondCall(does) {
      const bin = scratch({
        kubeseal: `#!/bin/sh\ncd "$(dirname "$0")"\necho "$@" >> calls\n[ -e once ] && { touch twice; ${does}; }\ntouch once\nexec '${real}' "$@"\n`,
      });
      chmodSync(join(bin, 'kubeseal'), 0o755);
      return { bin, options: { cwd, env: { PATH: `${bin}:${process.env.PATH}` } } };
    }
    const args = ['fix', '.', '--write', ...sealing];
    const failing = secondCall('cat >&2; exit 1');
    const { status, output } = await secretgate(args, failing.options);
    expect([status, leaksIn(output + readFileSync(join(failing.bin, 'calls')))]).toEqual([2, []]);

    const hanging = secondCall('while kill -0 $PPID; do sleep 0.1; done; exit 1');
    const fixing = start(process.execPath, [BINARY, ...args], hanging.options);
    await until('the second call', () => readdirSync(hanging.bin).includes('twice'));
    await fixing.stop('SIGINT');
    expect((await secretgate(args, { cwd, env: { PATH: scratch() } })).stderr).toContain('kubeseal is not on PATH');
    expect(await git('status', '--short')).toBe('');
  });

  test('the manual seals a Secret', async () => {
    const cwd = scratch({ 'apps/db.yaml': PLAIN, 'sealing.pem': readFileSync(`${keys}/cert.pem`) });
    expect(leaksIn(await followPage('docs/fix.md', { cwd }))).toEqual([]);
  });
});
