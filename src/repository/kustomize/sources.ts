import { isAbsolute, join } from 'node:path';
import { type Fields, isFields } from '../../text/fields.ts';
import { decodeText } from '../../text/lines.ts';
import { Problem } from '../../text/problem.ts';
import { isFile, realPathOf, isWithin } from '../disk.ts';
import { documentsIn } from '../documents.ts';
import { boundaryOf, repositoryRoot } from '../git/root.ts';
import { objectsIn } from '../objects.ts';
import { readRegularFile } from '../read.ts';
import { KEY_BEFORE_PATH, KUSTOMIZATION_NAMES, kustomizationInFile } from './kustomization.ts';
import { anyCase } from './letter-case.ts';

/** `https://example.com/app.yaml`, `git::ssh`, `git@example.com:shop`, `github.com/acme/shop` */
const REMOTE = /^(?:[a-z+]+::|[a-z]+:\/\/|git@|(?:github|gitlab|bitbucket)\.(?:com|org)[/:])/i;

/** The fields in which kustomize's own plugins name files. It takes them in any letter case. */
const PATH_FIELDS = new Set(['path', 'paths', 'files', 'envs', 'env', 'targetfilepath']);

export interface BuildSources {
  /** The files that a build reads, the outermost first. */
  readonly files: string[];
  /** False if a plugin's configuration is itself built, so that the files which it names cannot be known. */
  areAllKnown: boolean;
}

function pathsOfPlugin(configuration: Fields): string[] {
  const mappings = [configuration, ...[anyCase(configuration, 'replacements')].flat().filter(isFields)];
  const values = mappings.flatMap((one) =>
    Object.entries(one).flatMap(([field, value]) => (PATH_FIELDS.has(field.toLowerCase()) ? value : [])),
  );
  return values.flatMap((value) => (typeof value === 'string' ? value.replace(KEY_BEFORE_PATH, '') : []));
}

/** Undefined if they cannot be known. */
function inputsOfPlugin(plugin: unknown, folder: string): string[] | undefined {
  if (typeof plugin !== 'string') return undefined;
  const isInline = plugin.includes('\n');
  if (!isInline && !isFile(join(folder, plugin))) return undefined;
  const text = isInline ? plugin : decodeText(readRegularFile(join(folder, plugin)));
  const documents = [...documentsIn(text, false)];
  if (documents.some((document) => 'reason' in document)) return undefined;
  const objects = documents.flatMap((document) =>
    'value' in document ? [...objectsIn({ ...document, file: plugin })] : [],
  );
  return objects.flatMap(({ value }) => pathsOfPlugin(value));
}

function addSources(folder: string, sources: BuildSources, seen: Set<string>, check: (path: string) => void): void {
  const file = KUSTOMIZATION_NAMES.map((name) => join(folder, name)).find(isFile);
  if (file === undefined || seen.has(realPathOf(file))) return;
  seen.add(realPathOf(file));
  check(file);
  sources.files.push(file);
  const { inputs = [], plugins = [] } = kustomizationInFile(file) ?? {};
  const ofPlugins = plugins.map((plugin) => inputsOfPlugin(plugin, folder));
  if (ofPlugins.includes(undefined)) sources.areAllKnown = false;
  for (const input of [...inputs, ...ofPlugins.flatMap((paths) => paths ?? [])]) {
    if (REMOTE.test(input)) throw new Problem('not rendered: it builds from a URL, and --render uses no network');
    const path = isAbsolute(input) ? input : join(folder, input);
    check(path);
    if (isFile(path)) sources.files.push(path);
    else addSources(path, sources, seen, check);
  }
}

/** What a folder's kustomization builds from. Throws if it needs the network, or anything outside its repository. */
export function sourcesOf(folder: string): BuildSources {
  const sources: BuildSources = { files: [], areAllKnown: true };
  const boundary = boundaryOf(folder);
  addSources(folder, sources, new Set(), (path) => {
    if (isWithin(realPathOf(path), boundary)) return;
    if (repositoryRoot(boundary) !== undefined)
      throw new Problem('not rendered: it reads a file outside the repository');
    // Without a repository there is no telling what belongs to it, so kustomize's own restriction stays.
    sources.areAllKnown = false;
  });
  return sources;
}
