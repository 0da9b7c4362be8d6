import assert from 'node:assert/strict';
import { join } from 'node:path';
import { run, scratch } from '../test/harness/processes.ts';
import { install } from '../test/harness/programs.ts';
import { measured, seconds } from './commands.ts';
import { alternate, show, showRatio } from './figures.ts';

/** `check` beside trivy's secret scan, on a folder of real repositories that the variable REPOSITORIES names. */
export async function scanner(): Promise<void> {
  const folder = process.env.REPOSITORIES;
  if (folder === undefined) return console.log('check against trivy: skipped, as REPOSITORIES names no folder');
  const trivy = join(install(['trivy=0.70.0']), 'trivy');
  const offline = ['--offline-scan', '--skip-db-update', '--skip-version-check', '--disable-telemetry'];
  const costs = await alternate(7, {
    check: measured(['check', folder], ({ summary }) => summary.objects > 0),
    async trivy() {
      const start = performance.now();
      const { status } = await run(trivy, [
        'fs',
        '--scanners=secret',
        '--format=json',
        '--cache-dir',
        scratch(),
        ...offline,
        folder,
      ]);
      assert.equal(status, 0);
      return { seconds: (performance.now() - start) / 1000, memory: NaN };
    },
  });
  console.log('Real repositories');
  for (const [name, values] of Object.entries(costs)) show(name, seconds(values), 2, ' s');
  showRatio('check against trivy', seconds(costs.check), seconds(costs.trivy));
}
