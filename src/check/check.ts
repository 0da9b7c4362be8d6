import type { Report } from '../report/report.ts';
import { Scan } from '../scan/scan.ts';
import { causeOf } from '../text/problem.ts';
import { decodeText } from '../text/yaml.ts';
import { checkSource } from './check-file.ts';
import { findFiles } from './find-files.ts';
import { readNamed, readRegularFile, readStream } from './read.ts';
import type { Scope } from './subjects.ts';

const STDIN = '<stdin>';

/** A folder's JSON is mostly other tools' settings, often with comments that would not parse. */
function isOtherJson(file: string, source: string): boolean {
  return /\.json$/i.test(file) && !source.includes('"kind"');
}

/** Judges files, folders and, for the path `-`, standard input. A file that fails does not stop the others. */
export async function checkPaths(
  paths: readonly string[],
  exclude: readonly string[],
  stdin: () => AsyncIterable<Buffer>,
  scope: Scope,
): Promise<Report> {
  const scan = new Scan('check', scope.policy);
  const { report } = scan;
  const failed = (file: string, error: unknown): void => void report.errors.push({ file, message: causeOf(error) });

  if (paths.includes('-')) {
    try {
      const source = decodeText(await readStream(stdin()));
      if (source === '')
        report.errors.push({ file: STDIN, message: 'empty; the command before the pipe may have failed' });
      else checkSource({ file: STDIN, source, scope, scan });
    } catch (error) {
      failed(STDIN, error);
    }
  }
  for (const { file, named, error } of findFiles(
    paths.filter((path) => path !== '-'),
    exclude,
  )) {
    try {
      if (error instanceof Error) throw error;
      const source = decodeText(named ? await readNamed(file) : readRegularFile(file));
      if (named || !isOtherJson(file, source)) checkSource({ file, source, scope, scan });
    } catch (problem) {
      failed(file, problem);
    }
  }
  return scan.finish();
}
