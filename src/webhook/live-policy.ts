import { redactError } from '../logging/redact.ts';
import { compilePolicy, type Policy } from '../policy/policy.ts';
import { parsePolicyApart } from './parse-policy.ts';
import type { Telemetry } from './record.ts';
import { watchFiles } from './watch-files.ts';

/** Returns the function that gives the last good policy. A file that is broken at the start throws. */
export async function livePolicy(file: string | undefined, { log, metrics }: Telemetry): Promise<() => Policy> {
  let policy = compilePolicy({}, Buffer.of());
  metrics.policyCurrent.set(1);
  if (file !== undefined) {
    await watchFiles([file], {
      async load([bytes = Buffer.of()]) {
        policy = await parsePolicyApart(bytes, file);
      },
      succeeded() {
        metrics.policyReloads.inc({ result: 'success' });
        metrics.policyCurrent.set(1);
        log.info({ mode: policy.mode, sha256: policy.digest }, 'policy reloaded');
      },
      failed(error) {
        metrics.policyReloads.inc({ result: 'failure' });
        metrics.policyCurrent.set(0);
        log.error(
          { error: redactError(error) },
          'the policy file is broken; the last good policy stays in force until it is fixed',
        );
      },
    });
  }
  return () => policy;
}
