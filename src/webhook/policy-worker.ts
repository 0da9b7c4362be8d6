// The entry point of the thread in which the webhook parses a policy. See parse-policy.ts.
import { parentPort, workerData } from 'node:worker_threads';
import * as z from 'zod';
import { parsePolicyDocument } from '../policy/document.ts';
import { causeOf } from '../text/problem.ts';
import { printable } from '../text/words.ts';
import type { WorkerAnswer } from './parse-policy.ts';

/** Aliases can make a small file a large document. */
const MAX_JSON_LENGTH = 6 * 1024 * 1024;

const { bytes, file } = z.object({ bytes: z.instanceof(Uint8Array), file: z.string() }).parse(workerData);

function parsed(): WorkerAnswer {
  try {
    const document = parsePolicyDocument(bytes, file);
    return JSON.stringify(document).length <= MAX_JSON_LENGTH
      ? { document }
      : { problem: `${printable(file)}: larger than the limit of 6 MiB once its aliases are written out` };
  } catch (error) {
    return { problem: causeOf(error) };
  }
}

parentPort?.postMessage(parsed());
