import { expect, test } from 'vitest';
import { checked } from '../harness/check.ts';
import { readingEnv } from '../harness/following.ts';
import { secret, workload } from '../harness/manifests.ts';

const [AUTO, LIST, SEARCH] = [
  'reloader.stakater.com/auto',
  'secret.reloader.stakater.com/reload',
  'reloader.stakater.com/search',
];

test.each([
  ['Deployment', { [AUTO]: 'True' }, {}, {}, true],
  ['StatefulSet', {}, { [AUTO]: '1' }, {}, true],
  ['Rollout', { [AUTO]: 'true' }, {}, {}, false],
  ['Pod', { [AUTO]: 'true' }, {}, {}, false],
  ['ReplicaSet', { [AUTO]: 'true' }, {}, {}, false],
  ['Deployment', { [AUTO]: 'false' }, { [AUTO]: 'true' }, {}, false],
  ['Deployment', { [AUTO]: 'true' }, {}, { 'reloader.stakater.com/ignore': 'true' }, false],
  ['Deployment', { [AUTO]: 'true', 'secrets.exclude.reloader.stakater.com/reload': 'a, db' }, {}, {}, false],
  ['Deployment', { [LIST]: '(, [a-d]{2}' }, {}, {}, true],
  ['Deployment', { [LIST]: 'd' }, {}, {}, false],
  ['Deployment', { [SEARCH]: 'true' }, {}, {}, false],
  ['Deployment', { [SEARCH]: 'true' }, {}, { 'reloader.stakater.com/match': 'true' }, true],
])(
  'a %s with %j, its template with %j and the Secret with %j is restarted: %s',
  async (kind, annotations, inTemplate, onSecret, restarted) => {
    const object = workload(kind, { containers: [{ envFrom: [{ secretRef: { name: 'db' } }] }] }, { annotations });
    if (kind === 'Rollout') object.apiVersion = 'argoproj.io/v1alpha1';
    if (kind !== 'Pod') object.spec.template.metadata.annotations = inTemplate;
    const { findings } = await checked({ 'a.yaml': object, 'b.yaml': secret('shop', 'db', { annotations: onSecret }) });
    expect(findings.some(({ rule }) => rule === 'secret-env')).toBe(!restarted);
  },
);

test.each([
  ['Deployment', {}, ['--auto-reload-all'], true],
  ['Deployment', { [AUTO]: 'false' }, ['--auto-reload-all=true'], false],
  ['Deployment', {}, ['--auto-reload-all=true', '--namespaces-to-ignore=a,shop'], false],
  ['Deployment', {}, ['--auto-reload-all=true', '--resources-to-ignore=secrets'], false],
  ['Rollout', { [AUTO]: 'true' }, ['--is-Argo-Rollouts=true'], true],
])('a %s with %j, under the flags %j, is restarted: %s', async (kind, annotations, args, restarted) => {
  const object = workload(kind, readingEnv('db'), { annotations });
  if (kind === 'Rollout') object.apiVersion = 'argoproj.io/v1alpha1';
  const reloader = workload(
    'Deployment',
    { containers: [{ image: 'stakater/reloader', args }] },
    { namespace: 'base' },
  );
  expect((await checked({ 'a.yaml': object, 'b.yaml': reloader })).found.length === 0).toBe(restarted);
});
