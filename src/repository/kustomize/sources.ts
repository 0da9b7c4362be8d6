import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Problem } from '../../text/problem.ts';
import { KUSTOMIZATION_NAMES, kustomizationInFile } from './kustomization.ts';

/** `https://example.com/app.yaml`, `git::ssh`, `git@example.com:shop`, `github.com/acme/shop` */
const REMOTE = /^(?:[a-z+]+::|[a-z]+:\/\/|git@|(?:github|gitlab|bitbucket)\.(?:com|org)[/:])/i;

const isFile = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;

/** The files that a folder's kustomization builds from, the outermost first. Throws if it needs the network. */
export function sourcesOf(folder: string, seen = new Set<string>()): string[] {
  const file = KUSTOMIZATION_NAMES.map((name) => join(folder, name)).find((one) => existsSync(one));
  if (file === undefined || seen.has(resolve(file))) return [];
  seen.add(resolve(file));
  const inputs = kustomizationInFile(file)?.inputs ?? [];
  if (inputs.some((input) => REMOTE.test(input)))
    throw new Problem('not rendered: it builds from a URL, and --render uses no network');
  const paths = inputs.map((input) => join(folder, input));
  return [file, ...paths.flatMap((path) => (isFile(path) ? [path] : sourcesOf(path, seen)))];
}
