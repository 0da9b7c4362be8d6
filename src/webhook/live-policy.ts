import { redactError } from '../logging/redact.ts';
import { loadPolicy, parsePolicy, type Policy } from '../policy/policy.ts';
import type { Telemetry } from './record.ts';
import { watchFiles } from './watch-files.ts';

/** Returns the function that gives the last good policy. A file that is broken at the start throws. */
export function livePolicy(file: string | undefined, { log, metrics }: Telemetry): () => Policy {
  let policy = loadPolicy(undefined);
  metrics.policyCurrent.set(1);
  if (file !== undefined) {
    watchFiles([file], {
      load([bytes = Buffer.of()]) {
        policy = parsePolicy(bytes, file);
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
