import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Report } from '../../src/scan/report.ts';
import { sarif } from '../../src/report/sarif.ts';
import { secret } from '../harness/manifests.ts';
import { scratch } from '../harness/processes.ts';
import { secretgate } from '../harness/secretgate.ts';

test('paths start at the root of the repository, and an annotation says its place', async () => {
  const cwd = join(
    scratch({ '.git/HEAD': '', 'apps/shop/db.yaml': secret('shop', 'db', { stringData: { a: 'b' } }) }),
    'apps',
  );
  const output = async (format) => (await secretgate(['check', 'shop', `--format=${format}`], { cwd })).stdout;
  expect(JSON.parse(await output('sarif')).runs[0].results[0].locations[0].physicalLocation.artifactLocation.uri).toBe(
    'apps/shop/db.yaml',
  );
  expect(await output('github')).toMatch(/^::error file=apps\/shop\/db.yaml,line=(\d+),.*::apps\/shop\/db.yaml:\1: /);
});

test("an audit's result has a physical location", () => {
  const report = new Report('audit', { source: 'file', file: 'policy.yaml' });
  report.add([
    { rule: 'legacy-token', action: 'deny', kind: 'Secret', namespace: 'shop', name: 'db', cause: '', fix: '' },
  ]);
  expect(JSON.parse(sarif(report)).runs[0].results[0].locations[0].physicalLocation.artifactLocation.uri).toBe(
    'cluster/Secret/shop/db',
  );
});
