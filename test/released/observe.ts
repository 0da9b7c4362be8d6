// What a program or a policy can depend on, observed from outside the built program. Each observation is a list of
// facts. A later release may add facts, and may lose none.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load, loadAll } from 'js-yaml';
import { forSecrets, IDENTITY, keyed } from '../harness/encryption.ts';
import { WRITERS } from '../harness/kubectl.ts';
import * as manifests from '../harness/manifests.ts';
import { must, run, scratch, scratchFile } from '../harness/processes.ts';
import { ROOT } from '../harness/programs.ts';
import { CHART } from '../harness/release.ts';
import { reviewOf } from '../harness/reviews.ts';
import { secretgate, startWebhook } from '../harness/secretgate.ts';
import { releasedException } from './releases.ts';

const { LAST_APPLIED, objectOf, secret, token, tracking, workload } = manifests;
const { argo, flux, person, velero } = WRITERS;
const read = (file) => readFileSync(join(ROOT, file), 'utf8');

/** A line for each leaf. Items of a list are told apart by name if they have one, never by position. */
export function leaves(value, describe, path = '') {
  if (typeof value !== 'object' || value === null) return [`${path}: ${describe(value)}`];
  return Object.entries(value).flatMap(([key, item]) =>
    leaves(item, describe, Array.isArray(value) ? `${path}[${item?.alert ?? ''}]` : `${path}.${key}`),
  );
}

export const fieldsOf = (title, { stdout }) => leaves(JSON.parse(stdout), (value) => typeof value, title);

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
  'plain configuration': fromArgo('shop', 'settings', { stringData: { host: 'db.example.com' } }),
  'a stray newline': fromArgo('shop', 'db', { data: { host: 'db\n' } }),
  'where teams may exempt': fromArgo('team-a', 'db', { stringData }),
  'an ordinary deletion': { old: secret('shop', 'db') },
};

async function webhook({ policyText }) {
  const server = await startWebhook({ policy: policyText });
  const facts = [];
  for (const [title, write] of Object.entries(WRITES)) {
    const { allowed, status, auditAnnotations = {} } = (await server.post('/validate', reviewOf(write))).body.response;
    const outcomes = Object.entries(auditAnnotations).map(([rule, note]) => `${rule} ${note.split(':')[0]}`);
    facts.push(`${title}: ${allowed ? 'allowed' : status.code}`, ...outcomes.map((outcome) => `${title}: ${outcome}`));
    const pointers = status?.message.match(/secretgate exception [^"]+|Help: .*/g) ?? [];
    facts.push(...pointers.map((pointer) => `${title}: ${pointer}`));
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

const inTeam = (name, values = stringData) => secret('team-a', name, { stringData: values });

/** A file for each key and rule that came with 0.2.0. */
const MORE_FILES = {
  'examples/db.json': secret('shop', 'example', { stringData }),
  'settings.json': secret('shop', 'settings', { stringData: { host: 'db.example.com' } }),
  'newline.json': secret('shop', 'host', { data: { host: 'db\n' } }),
  'outside.json': objectOf('v1', 'ConfigMap', 'shop', 'mail', { data: { password: 'hunter2' } }),
  'plain.sops.yaml': { password: 'hunter2' },
  'audit.json': { apiVersion: 'audit.k8s.io/v1', kind: 'Policy', rules: [{ level: 'RequestResponse' }] },
  'pod.json': workload('Pod', { containers: [{ env: [{ valueFrom: { secretKeyRef: { name: 'api', key: 'x' } } }] }] }),
  'team/exception.json': releasedException(30),
  'team/covered.json': inTeam('db-1'),
  'team/other-name.json': inTeam('mail'),
  'team/other-key.json': inTeam('cache', { 'api-key': 'example-only' }),
  'team/too-long.json': { ...releasedException(60), metadata: { namespace: 'team-b', name: 'long' } },
  'team/not-covered.json': secret('team-b', 'db-1', { stringData }),
};

/** The fields that `--history` adds, and what `exception` prints. */
async function historyAndException() {
  const cwd = scratch({ 'db.json': FILES['string-data.json'] });
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  for (const line of ['init', 'add .', 'commit -m first'])
    await must(run('git', [...author, ...line.split(' ')], { cwd }));
  const printed = await secretgate(['exception', 'a/b', '--rule=legacy-token', '--key=token', '--reason=Old']);
  return [
    ...fieldsOf('history', await secretgate(['check', '--history', '--format=json'], { cwd })),
    ...leaves(load(printed.stdout), String, 'exception').filter((fact) => !fact.includes('expires')),
  ];
}

async function check({ policyText }) {
  const flags = ['--source=argocd', '--app=shop', '--format=json'];
  const cwd = scratch({ ...FILES, ...MORE_FILES, '.secretgate.yaml': policyText });
  const result = await secretgate(['check', ...flags], { cwd });
  const { findings, allowlisted } = JSON.parse(result.stdout);
  return [
    ...[...findings, ...allowlisted].map(({ file, rule, action }) => `${file}: ${rule} ${action}`),
    ...fieldsOf('check', result),
    ...(await historyAndException()),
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
  commands: () => commands(),
  rules,
  exitStatuses,
  policyKeys: () => keysOf(JSON.parse(read('schema/policy.schema.json'))),
  chartValues: () =>
    keysOf(JSON.parse(read('charts/secretgate/values.schema.json'))).filter((key) => !key.startsWith('.policy.')),
  webhook,
  check,
};

/** What is free to change: the text of expressions, the release's version, the dashboard, and the wording and queries of alerts. */
const INTERNAL = [
  /matchConditions|filter-sha256/,
  /^ValidatingAdmissionPolicy\/.*\.spec\.(?:variables|validations)\[\]\.(?:name|expression|message):/,
  /kubernetes\.io\/version/,
  /^ConfigMap\/gate-dashboard\.data\./,
  /\.(?:expr|for|summary|description):/,
];

/** What each value does to the objects, in each TLS mode. */
export async function renderedValues({ folder, policy }) {
  const values = ['-f', join(folder, 'values.yaml'), '-f', scratchFile({ policy })];
  const facts = [];
  for (const mode of ['self-managed', 'cert-manager', 'existing']) {
    const args = ['template', 'gate', CHART, '--kube-version=1.30.0', ...values, `--set=tls.mode=${mode}`];
    for (const { kind, ...object } of loadAll((await must(run('helm', args))).stdout).filter(Boolean))
      facts.push(...leaves(object, String, `${kind}/${object.metadata.name}`));
  }
  return facts.filter((fact) => !INTERNAL.some((pattern) => pattern.test(fact)));
}
