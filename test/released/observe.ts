// What a program or a policy can depend on, observed from outside the built program. Each observation is a list of
// facts. A later release may add facts, and may lose none.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CORE_SCHEMA, load, loadAll } from 'js-yaml';
import { forSecrets, IDENTITY, keyed } from '../harness/encryption.ts';
import { WRITERS } from '../harness/kubectl.ts';
import * as manifests from '../harness/manifests.ts';
import { must, run, scratch, scratchFile } from '../harness/processes.ts';
import { ROOT } from '../harness/programs.ts';
import { CHART } from '../harness/release.ts';
import { reviewOf } from '../harness/reviews.ts';
import { secretgate, startWebhook } from '../harness/secretgate.ts';

const { LAST_APPLIED, objectOf, secret, token, tracking, workload } = manifests;
const { argo, flux, person, velero } = WRITERS;
const read = (file) => readFileSync(join(ROOT, file), 'utf8');
// The webhook runs on the real clock, so the entry that is meant to hold must outlive any run of this test.
export const POLICY = read('test/released/policy.yaml').replace('2027-06-30', '2999-06-30');

/** A line for each leaf. Items of a list are told apart by name if they have one, never by position. */
function leaves(value, describe, path = '') {
  if (typeof value !== 'object' || value === null) return [`${path}: ${describe(value)}`];
  return Object.entries(value).flatMap(([key, item]) =>
    leaves(item, describe, Array.isArray(value) ? `${path}[${item?.alert ?? ''}]` : `${path}.${key}`),
  );
}

const fieldsOf = (title, { stdout }) => leaves(JSON.parse(stdout), (value) => typeof value, title);

async function commands(path = []) {
  const help = (await must(secretgate([...path, '--help']))).stdout.replace(/\n {6,}/g, ' ');
  const [own, below = ''] = help.split('\nCommands:\n');
  const flags = [...own.matchAll(/^ {2}(-\S.*?) {2,}(.*)/gm)].flatMap(([, flag, words]) => [
    flag,
    ...[...(/choices: (.*?)(?:, default|\))/.exec(words)?.[1].split(', ') ?? [])].map((choice) => `${flag} ${choice}`),
    ...(/default: ("[^"]*"|\d\w*)\)/.exec(words)?.slice(1) ?? []).map((fallback) => `${flag} defaults to ${fallback}`),
  ]);
  const facts = flags.map((flag) => [...path, flag].join(' '));
  for (const [, name] of below.matchAll(/^ {2}([a-z]+)/gm))
    if (name !== 'help') facts.push(...(await commands([...path, name])));
  return facts;
}

async function rules() {
  const rows = (await must(secretgate(['rules']))).stdout.trim().split('\n').slice(1);
  return rows.flatMap((row) => {
    const [id, action, places] = row.split(/ {2,}/);
    return [`${id} defaults to ${action}`, ...places.split(', ').map((place) => `${id} runs in ${place}`)];
  });
}

function keysOf(schema, path = '') {
  return [
    ...(path ? [path] : []),
    ...(schema.enum ?? []).map((choice) => `${path} = ${choice}`),
    ...(schema.anyOf ?? []).filter(({ type }) => type).flatMap((choice) => keysOf(choice, path)),
    ...(schema.items ? keysOf(schema.items, `${path}[]`) : []),
    ...Object.entries(schema.properties ?? {}).flatMap(([key, inner]) => keysOf(inner, `${path}.${key}`)),
  ];
}

const fromArgo = (namespace, name, fields) => ({
  ...argo,
  groups: ['deployers'],
  object: secret(namespace, name, { annotations: tracking(namespace, name), ...fields }),
});
const stringData = { password: 'example-only' };
const owned = { ownerReferences: [{ apiVersion: 'bitnami.com/v1alpha1', kind: 'SealedSecret', name: 'a', uid: '1' }] };
const applied = { [LAST_APPLIED]: JSON.stringify(secret('shop', 'db', { data: stringData })) };

const WRITES = {
  stringData: fromArgo('shop', 'db', { stringData }),
  'in a warn namespace': fromArgo('sandbox-a', 'db', { stringData }),
  'in its exception': fromArgo('sandbox-strict', 'db', { stringData }),
  allowlisted: fromArgo('shop', 'repo-a', { stringData: { url: 'x' } }),
  'a key too many': fromArgo('shop', 'repo-a', { stringData: { url: 'x', ...stringData } }),
  lapsed: fromArgo('shop', 'lapsed', { stringData }),
  placeholder: fromArgo('shop', 'db', { data: { a: '${A}' } }),
  flux: { ...flux, object: secret('shop', 'db', { data: stringData }) },
  'a source by user': { user: 'ci-1', object: secret('shop', 'db', { stringData }) },
  'a source by group': { groups: ['robots'], object: secret('shop', 'db', { stringData }) },
  'a source by manager': { manager: 'deploy', object: secret('shop', 'db', { stringData }) },
  'a person': { ...person, object: secret('shop', 'db', { data: stringData, annotations: applied }) },
  token: { object: token('shop', 'robot') },
  'an allowlisted token': { object: token('shop', 'robot', 'builder') },
  'a preset': { ...velero, object: token('shop', 'robot') },
  immutable: { object: secret('shop', 'db', { immutable: true }) },
  marker: { object: secret('shop', 'db', { stringData: { a: 'REDACTED+BY+SECRETGATE++' } }) },
  'a new owner': { old: secret('shop', 'db'), object: secret('shop', 'db', { metadata: owned }) },
  'a protected deletion': { old: secret('shop', 'vault-keys') },
  'an allowlisted deletion': { user: 'operator', old: secret('shop', 'vault-keys') },
  'an ordinary deletion': { old: secret('shop', 'db') },
};

async function webhook() {
  const server = await startWebhook({ policy: POLICY });
  const facts = [];
  for (const [title, write] of Object.entries(WRITES)) {
    const { allowed, status, auditAnnotations = {} } = (await server.post('/validate', reviewOf(write))).body.response;
    const outcomes = Object.entries(auditAnnotations).map(([rule, note]) => `${rule} ${note.split(':')[0]}`);
    facts.push(`${title}: ${allowed ? 'allowed' : status.code}`, ...outcomes.map((outcome) => `${title}: ${outcome}`));
  }
  facts.push(`patch ${atob((await server.post('/mutate', reviewOf(WRITES['a person']))).body.response.patch)}`);
  await server.post('/validate', '{');
  await server.setPolicy({});
  for (const path of ['/healthz', '/readyz']) facts.push(`${path} ${(await server.get(path)).status}`);
  const metrics = (await server.get('/metrics')).text;
  await server.stop('SIGINT');
  return [
    ...facts,
    ...metrics.match(/(?<=^# TYPE ).*/gm),
    ...metrics.match(/^\w+\{.*\}/gm).map((series) => series.replace(/="[^"]*"/g, '')),
    ...server.logs().flatMap((line) => (line.rule ? leaves(line, (value) => typeof value, 'log') : [])),
  ];
}

const container = { envFrom: [{ secretRef: { name: 'db' } }], volumeMounts: [{ name: 'v', subPath: 'a' }] };
export const FILES = {
  'string-data.json': secret('shop', 'db', { stringData }),
  'warned.json': secret('sandbox-a', 'db', { stringData }),
  'data.json': secret('shop', 'api', { data: stringData, immutable: true }),
  'token.json': token('shop', 'robot', 'builder'),
  'kustomization.yaml': { secretGenerator: [{ name: 'mail', literals: ['password=hunter2'], envs: ['missing.env'] }] },
  'web.json': workload('Deployment', {
    containers: [container],
    volumes: [{ name: 'v', secret: { secretName: 'db' } }],
  }),
  'role.json': objectOf('rbac.authorization.k8s.io/v1', 'Role', 'shop', 'reader', {
    rules: [{ apiGroups: [''], resources: ['secrets'], verbs: ['list'] }],
  }),
  'external.json': objectOf('external-secrets.io/v1', 'ExternalSecret', 'shop', 'db', {
    spec: { target: { immutable: true } },
  }),
  'sealed.json': objectOf('bitnami.com/v1alpha1', 'SealedSecret', 'shop', 'db', {
    metadata: { annotations: { 'sealedsecrets.bitnami.com/cluster-wide': 'true' } },
  }),
  'broken.yaml': 'kind: Secret\nstringData: "',
};

async function check() {
  const flags = ['--policy', scratchFile(POLICY), '--source=argocd', '--app=shop', '--format=json'];
  const result = await secretgate(['check', ...flags], { cwd: scratch(FILES) });
  const { findings, allowlisted } = JSON.parse(result.stdout);
  return [
    ...[...findings, ...allowlisted].map(({ file, rule, action }) => `${file}: ${rule} ${action}`),
    ...fieldsOf('check', result),
    ...fieldsOf('encryption check', await secretgate(['encryption', 'check', forSecrets(IDENTITY), '--format=json'])),
  ];
}

async function exitStatuses() {
  const cwd = scratch({ ...FILES, 'clean.json': secret('shop', 'empty') });
  const files = { GOOD: forSecrets(keyed('secretbox', 'a')), PLAIN: forSecrets(IDENTITY) };
  const lines = `--version, --nonsense, rules, rules nonsense, check clean.json, check string-data.json, check role.json,
    check role.json --fail-on=warn, check broken.yaml, check missing.yaml, audit, doctor, compare a/b a/c,
    encryption check GOOD, encryption check GOOD --fail-on=warn, encryption check PLAIN, encryption check missing.yaml`;
  const facts = [];
  for (const line of lines.split(/,\s+/)) {
    const args = line.split(' ').map((word) => files[word] ?? word);
    facts.push(`${line}: ${(await secretgate(args, { cwd })).status}`);
  }
  return facts;
}

export const OFFLINE = {
  commands,
  rules,
  exitStatuses,
  policyKeys: () => keysOf(JSON.parse(read('schema/policy.schema.json'))),
  chartValues: () =>
    keysOf(JSON.parse(read('charts/secretgate/values.schema.json'))).filter((key) => !key.startsWith('.policy.')),
  webhook,
  check,
};

/** What is free to change: the filter's text, the release's version, and the wording and queries of alerts. */
const INTERNAL = /matchConditions|filter-sha256|kubernetes\.io\/version|\.expr:|\.for:|\.summary:/;

/** What each value does to the objects, in each TLS mode. */
export async function renderedValues() {
  const values = [
    '-f',
    join(ROOT, 'test/released/values.yaml'),
    '-f',
    scratchFile({ policy: load(POLICY, { schema: CORE_SCHEMA }) }),
  ];
  const facts = [];
  for (const mode of ['self-managed', 'cert-manager', 'existing']) {
    const args = ['template', 'gate', CHART, '--kube-version=1.30.0', ...values, `--set=tls.mode=${mode}`];
    for (const { kind, ...object } of loadAll((await must(run('helm', args))).stdout).filter(Boolean))
      facts.push(...leaves(object, String, `${kind}/${object.metadata.name}`));
  }
  return facts.filter((fact) => !INTERNAL.test(fact));
}

/** The JSON fields and exit statuses of the commands that need a cluster. The chart must be installed and settled. */
export async function clusterCommands(cluster) {
  await cluster.namespace('sandbox-a');
  const hook = { ...tracking('sandbox-a', 'db'), 'helm.sh/hook': 'pre-install' };
  await must(cluster.apply(argo, secret('sandbox-a', 'db', { stringData, annotations: hook })));
  const labels = { 'kubernetes.io/legacy-token-last-used': '2026-03-01' };
  await cluster.put(token('sandbox-a', 'robot', 'robot', { labels }), token('sandbox-a', 'builder', 'builder'));
  const lines = {
    audit: ['audit', '-n', 'sandbox-a', '--policy', scratchFile(POLICY), '--fail-on=warn'],
    suggest: ['audit', '-n', 'sandbox-a', '--policy', scratchFile({}), '--suggest-allowlist'],
    'who-can': ['audit', '--who-can', 'sandbox-a/db'],
    compare: ['compare', 'sandbox-a/db', 'sandbox-a/robot'],
    doctor: ['doctor'],
    status: ['encryption', 'status', '--etcd', cluster.etcd.url, '--config', forSecrets(keyed('secretbox', 'a'))],
    rewrite: ['encryption', 'rewrite', '--yes'],
  };
  const facts = [];
  for (const [title, args] of Object.entries(lines)) {
    const result = await secretgate([...args, '--format=json'], { env: { KUBECONFIG: cluster.kubeconfig } });
    facts.push(`${title} exits with ${result.status}`, ...fieldsOf(title, result));
  }
  return facts;
}
