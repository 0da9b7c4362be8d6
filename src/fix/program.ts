import { execFile } from 'node:child_process';
import { MAX_FILE_BYTES } from '../repository/read.ts';
import { Problem, errorCode } from '../text/problem.ts';
import { MINUTE } from '../text/time.ts';

/** Phrases in kubeseal's and sops's errors, and what they mean. Their own words are never shown: they quote their input. */
const CAUSES = [
  [
    'cannot get sealed secret service',
    'it cannot reach the controller; pass --cert, or --controller-namespace and --controller-name',
  ],
  [
    'cannot fetch certificate',
    'it cannot reach the controller; pass --cert, or --controller-namespace and --controller-name',
  ],
  ['invalid configuration', 'no cluster is configured; pass --cert'],
  ['no such file', 'its certificate cannot be read'],
  ['certificate', 'its certificate is not valid, or has expired'],
  ['more than one of', 'the rule in .sops.yaml chooses the keys to encrypt in two ways; keep one'],
  ['no file specified', 'it is too old to read standard input; use 3.10 or later'],
  ['data key', 'it could not encrypt to one of the keys in .sops.yaml'],
  ['parse', 'a recipient in .sops.yaml, or the file, is not valid'],
] as const;

export class ProgramProblem extends Problem {}

/** The values go through a pipe. */
export function outputOfProgram(
  program: string,
  args: readonly string[],
  input: string,
  cwd?: string,
): Promise<string> {
  return new Promise((succeed, fail) => {
    const child = execFile(
      program,
      args,
      { cwd, timeout: MINUTE, maxBuffer: 4 * MAX_FILE_BYTES },
      (error, stdout, stderr) => {
        const [, cause = 'run it by hand to see why'] = CAUSES.find(([phrase]) => stderr.includes(phrase)) ?? [];
        if (!error) succeed(stdout);
        else
          fail(
            new ProgramProblem(
              errorCode(error) === 'ENOENT' ? `${program} is not on PATH` : `${program} failed: ${cause}`,
            ),
          );
      },
    );
    // If it ends without reading, its exit status tells.
    child.stdin?.on('error', () => undefined).end(input);
  });
}
