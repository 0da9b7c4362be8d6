// To pin a release: PIN=VERSION RELEASED=path/to/its/dist/secretgate.js npm test -- denials
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { generatedManifests } from '../check/generated-manifests.ts';
import { run, scratch, scratchFile } from '../harness/processes.ts';
import { BINARY } from '../harness/secretgate.ts';
import { RELEASES } from './releases.ts';

const { files, kinds } = generatedManifests(400);
const inputs = createHash('sha256').update(JSON.stringify(files)).digest('hex');
const POLICY = {
  allowlist: [{ rules: ['gitops-string-data', 'plaintext-in-git'], namespaces: ['sandbox'], reason: 'Toys' }],
};

/** By release, the kinds of value that it denied and that now pass, with the reason. */
const CORRECTED = {
  '0.1.0': {
    'text around a variable': 'The password is filled in later, so it is not in Git.',
  },
  '0.2.0': {},
};

/** The keys that are denied in each file, for the namespace that is not exempt. */
async function deniedBy(binary) {
  const args = [binary, 'check', '.', '--policy', scratchFile(POLICY), '--format=json'];
  const { findings } = JSON.parse((await run(process.execPath, args, { cwd: scratch(files) })).stdout);
  const denials = findings.filter(({ action }) => action === 'deny');
  return [...new Set(denials.flatMap(({ file, keys = [] }) => keys.map((key) => `${file} ${key}`)))];
}

test.each(RELEASES)('what $version denied is still denied, but for corrected results', async ({ version, folder }) => {
  const file = join(folder, 'facts/denials.json');
  if (process.env.PIN === version)
    writeFileSync(file, JSON.stringify({ inputs, denied: (await deniedBy(process.env.RELEASED ?? BINARY)).join() }));
  const pinned = JSON.parse(readFileSync(file, 'utf8'));
  const [before, now] = [pinned.denied.split(','), new Set(await deniedBy(BINARY))];
  expect([pinned.inputs, before.length > 200]).toEqual([inputs, true]);

  const kindOf = (denial) => kinds[denial.split(' ')[1]];
  const passing = before.filter((denial) => !now.has(denial));
  const unexplained = passing.filter((denial) => !(kindOf(denial) in CORRECTED[version]));
  expect(unexplained.map((denial) => `${denial}\n${files[denial.split(' ')[0]]}`)).toEqual([]);
  expect([...new Set(passing.map(kindOf))].sort()).toEqual(Object.keys(CORRECTED[version]).sort());
});
