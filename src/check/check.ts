import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { exceptionsOfFiles } from '../policy/gathered-exceptions.ts';
import { withExceptions } from '../policy/policy.ts';
import { findFiles } from '../repository/find-files.ts';
import { isIgnored, rulesAbove, withGitignoreOf } from '../repository/git/ignore-rules.ts';
import { TrackedFiles } from '../repository/git/tracked-files.ts';
import { readNamed, readRegularFile, readStream } from '../repository/read.ts';
import { SopsRules } from '../repository/sops/marks.ts';
import type { Report } from '../scan/report.ts';
import { decodeText } from '../text/lines.ts';
import { causeOf, Problem } from '../text/problem.ts';
import { FileChecker, isOtherJson } from './file-checker.ts';
import type { Recorder } from './recorder.ts';
import type { Scope } from './subjects.ts';

const STDIN = '<stdin>';

export interface CheckOptions {
  readonly paths: readonly string[];
  readonly exclude: readonly string[];
  readonly stdin: () => AsyncIterable<Buffer>;
  readonly render?: boolean;
  /** Findings will be compared with those of other revisions. */
  readonly tracksValues?: boolean;
}

/** A file that Git ignores is not in Git, and is passed over. */
function checkWantedFiles(checker: FileChecker, tracked: TrackedFiles): void {
  for (const [path, named] of checker.wanted) {
    if (isIgnored(path, false, withGitignoreOf(dirname(path), rulesAbove(dirname(path)))) && !tracked.has(path))
      continue;
    let bytes;
    try {
      bytes = readRegularFile(path);
      checker.checkWanted(path, bytes);
    } catch (error) {
      // The name is left out: it may be a literal that was put in the wrong list.
      const message = `the file that is named here cannot be read: ${causeOf(error)}`;
      if (bytes) checker.report.errors.push({ file: path, message: causeOf(error) });
      else checker.report.notChecked.push(...named.map(({ file, line }) => ({ file, line, message })));
    }
  }
}

export type Checked = Report & { readonly wanted: FileChecker['wanted']; readonly scope: Scope };

/**
 * An exception, or an overlay that sets a namespace, may stand in the last file and count for the first. Undefined if
 * the files held nothing that could change a verdict.
 */
function scopeAfter({ scope, scan, exceptions }: Recorder): Scope | undefined {
  const { builds } = scan.inventory;
  if (!scope.policy.variesByNamespace || (exceptions.length === 0 && !builds.setsNamespaces)) return undefined;
  const builtInto = (file: string): string[] => builds.namespacesOf(file);
  const built = exceptions.flatMap(({ file, exception }) => {
    const copies = builtInto(file).map((namespace) => ({ ...exception, namespace: namespace || exception.namespace }));
    return copies.length > 0 ? copies : [exception];
  });
  const { policy, now } = scope;
  if (!policy.delegation) return { ...scope, builtInto };
  return { ...scope, builtInto, policy: withExceptions(policy, exceptionsOfFiles(built, policy.delegation, now)) };
}

/** Judges files, folders and, for the path `-`, standard input. A file that fails does not stop the others. */
export async function checkPaths(options: CheckOptions, scope: Scope): Promise<Checked> {
  // A pipe can be read only once.
  const pipes = new Map<string, Promise<Buffer>>();
  function once(name: string, read: () => Promise<Buffer>): Promise<Buffer> {
    const bytes = pipes.get(name) ?? read();
    pipes.set(name, bytes);
    return bytes;
  }
  const first = await checkOnce(options, scope, scope.policy.variesByNamespace ? once : (_, read) => read());
  const informed = scopeAfter(first.recorder);
  const checker = informed ? await checkOnce(options, informed, once) : first;
  return Object.assign(checker.finish(), { wanted: checker.wanted, scope: checker.recorder.scope });
}

async function checkOnce(
  { paths, exclude, stdin, render, tracksValues }: CheckOptions,
  scope: Scope,
  once: (name: string, read: () => Promise<Buffer>) => Promise<Buffer>,
): Promise<FileChecker> {
  const skipped = (prefix: string) => (file: string, error: unknown) =>
    void report.notChecked.push({ file, message: prefix + causeOf(error) });
  const checker = new FileChecker(scope, {
    exists: existsSync,
    tracksValues,
    sopsRules: new SopsRules(skipped('its rules were not applied: ')),
  });
  const report: Report = checker.report;
  const failed = (file: string, error: unknown): void => void report.errors.push({ file, message: causeOf(error) });
  const tracked = new TrackedFiles(skipped('files that Git tracks and a .gitignore covers were not read: '));

  if (paths.includes('-')) {
    try {
      const source = decodeText(await once('-', () => readStream(stdin())));
      if (source === '') throw new Problem('empty; the command before the pipe may have failed');
      checker.checkFile(STDIN, source);
    } catch (error) {
      failed(STDIN, error);
    }
  }
  const files: string[] = [];
  for (const { file, named, error } of findFiles(
    paths.filter((path) => path !== '-'),
    exclude,
    tracked,
  )) {
    try {
      if (error instanceof Error) throw error;
      const source = decodeText(named ? await once(file, () => readNamed(file)) : readRegularFile(file));
      files.push(file);
      if (named || !isOtherJson(file, source)) checker.checkFile(file, source);
    } catch (problem) {
      failed(file, problem);
    }
  }
  checkWantedFiles(checker, tracked);
  if (render) await (await import('./render.ts')).checkRendered(files, checker);
  return checker;
}
