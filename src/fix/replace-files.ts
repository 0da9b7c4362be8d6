import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { chmodSync, readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Problem, causeOf } from '../text/problem.ts';
import { showPath } from '../text/words.ts';

export interface Replacement {
  readonly path: string;
  readonly before: Buffer;
  readonly after: Buffer;
}

/** Whether the last commit has a file just as it is. Its status would not tell for a file that Git is told to pass over. */
export function isCommitted(path: string): boolean {
  const real = realpathSync(path);
  const git = (...args: string[]): string =>
    execFileSync('git', args, { cwd: dirname(real), encoding: 'utf8', stdio: 'pipe' });
  try {
    return git('hash-object', '--', basename(real)) === git('rev-parse', '--verify', `HEAD:./${basename(real)}`);
  } catch {
    return false;
  }
}

const ignore = (): void => undefined;

/** Writes each file beside its place, and moves them all in only once that has worked. */
export function replaceFiles(replacements: readonly Replacement[]): void {
  const moves = replacements.map((replacement) => {
    const target = realpathSync(replacement.path);
    return { ...replacement, target, draft: join(dirname(target), `.secretgate-${randomUUID()}`) };
  });
  // With a listener, an interrupt waits until this is over.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, ignore);
  try {
    for (const { path, target, draft, before, after } of moves) {
      if (!readFileSync(target).equals(before)) throw new Problem(`${showPath(path)} has changed meanwhile`);
      writeFileSync(draft, after, { flag: 'wx', mode: 0o600, flush: true });
      chmodSync(draft, statSync(target).mode);
    }
  } catch (error) {
    for (const { draft } of moves) rmSync(draft, { force: true });
    throw new Problem(`no file was changed: ${causeOf(error)}`);
  }
  for (const { draft, target } of moves) renameSync(draft, target);
}
