import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { compilePolicy, type Policy } from '../policy/policy.ts';
import type { PolicyDocument } from '../policy/schema.ts';
import { causeOf, errorCode, Problem } from '../text/problem.ts';
import { printable } from '../text/words.ts';

export type WorkerAnswer = { readonly document: PolicyDocument } | { readonly problem: string };

/**
 * Parses a policy in a thread with a heap of its own. Parsing can take seconds and a hundred times the file's size,
 * which must cost the webhook neither its answers nor its life.
 */
export async function parsePolicyApart(bytes: Buffer, file: string): Promise<Policy> {
  const answer = await new Promise<WorkerAnswer>((resolve) => {
    new Worker(join(import.meta.dirname, 'policy-worker.js'), { workerData: { bytes, file } })
      .on('message', resolve)
      .on('error', (error) => {
        const cause =
          errorCode(error) === 'ERR_WORKER_OUT_OF_MEMORY'
            ? 'too many entries or mistakes to read in the memory that there is; try it with "secretgate check --policy"'
            : causeOf(error);
        resolve({ problem: `${printable(file)}: ${cause}` });
      });
  });
  if ('problem' in answer) throw new Problem(answer.problem);
  return compilePolicy(answer.document, bytes, { source: 'file', file });
}
