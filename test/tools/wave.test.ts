import { expect, test } from 'vitest';
import { checked } from '../harness/check.ts';
import { readingEnv } from '../harness/following.ts';
import { workload } from '../harness/manifests.ts';

test.each([
  ['Deployment', 'true', true],
  ['Deployment', 'false', false],
  ['ReplicaSet', 'true', false],
])('a %s with the annotation at %s is restarted: %s', async (kind, text, restarted) => {
  const object = workload(kind, readingEnv('db'), { annotations: { 'wave.pusher.com/update-on-config-change': text } });
  expect((await checked({ 'a.yaml': object })).found.length === 0).toBe(restarted);
});
