import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import type { Unchecked } from '../inventory/unchecked.ts';
import { isFields, listOf, parseAs, text } from '../text/fields.ts';
import { causeOf } from '../text/problem.ts';
import { decodeText } from '../text/yaml.ts';
import { isIgnored, rulesAbove, withGitignoreOf } from './ignore-rules.ts';
import { readRegularFile } from './read.ts';

const strings = listOf(z.string());
const kustomizationSchema = z.object({
  namespace: text,
  secretGenerator: listOf(
    z.object({ name: text, namespace: text, literals: strings, envs: strings, env: text, files: strings }),
  ),
});

/** The values that one file gives a generated Secret. */
export interface Generated {
  readonly namespace: string;
  readonly name: string;
  readonly file: string;
  readonly entries: readonly { readonly key: string; readonly value: Buffer; readonly line: number }[];
}

export function isKustomization(document: unknown, file: string): boolean {
  if (!isFields(document)) return false;
  // Flux has a Kustomization of its own, which people also keep in a file of this name.
  if (document.secretGenerator === undefined && document.spec !== undefined) return false;
  const { kind = /^kustomization(?:\.ya?ml)?$/i.test(basename(file)) && 'Kustomization' } = document;
  return kind === 'Kustomization' || kind === 'Component';
}

function assignment(source: string, line: number): Generated['entries'] {
  const [, key, value = ''] = /^\s*(?:export +)?([-\w.]+)\s*=(.*)$/s.exec(source) ?? [];
  // SOPS keeps its own records among the variables of a file that it has encrypted.
  if (key === undefined || key.startsWith('sops_')) return [];
  return [{ key, line, value: Buffer.from(value.trim().replace(/^(["'])(.*)\1$/s, '$2')) }];
}

/** A pasted PEM block is one value, although its last line reads like an assignment. */
const PEM_OR_LINE =
  /(.*-----BEGIN [A-Z ]{1,40}-----(?:\r?\n[\w+/=:, -]*)*?\r?\n-----END [A-Z ]{1,40}-----.*|.*)(?:\r\n?|\n|$)/g;

function envEntries(bytes: Buffer): Generated['entries'] {
  let line = 1;
  return [...decodeText(bytes).matchAll(PEM_OR_LINE)].flatMap(([, source = '']) => {
    const start = line;
    line += source.split('\n').length;
    return assignment(source.startsWith('-----BEGIN') ? `PEM=${source}` : source, start);
  });
}

/** Reads each `secretGenerator` and the files that it names. A file that Git ignores is not in Git, and is passed over. */
export function* generatedBy(
  document: unknown,
  file: string,
  lineOf: (path: PropertyKey[]) => number,
): Generator<Generated | Unchecked> {
  const kustomization = parseAs(kustomizationSchema, document, 'kustomization');
  for (const [index, { name, literals, envs, env, files, ...own }] of kustomization.secretGenerator.entries()) {
    const identity = { name, namespace: own.namespace || kustomization.namespace };
    const at = (...path: PropertyKey[]): number => lineOf(['secretGenerator', index, ...path]);
    yield {
      ...identity,
      file,
      entries: literals.flatMap((literal, item) => assignment(literal, at('literals', item))),
    };

    const sources = [
      ...envs.map((path, item) => ({ path, line: at('envs', item), read: envEntries })),
      ...(env === '' ? [] : [{ path: env, line: at('env'), read: envEntries }]),
      ...files.map((source, item) => {
        const [key, path] = source.includes('=') ? source.split('=', 2) : [basename(source), source];
        return {
          path: path ?? '',
          line: at('files', item),
          read: (value: Buffer) => [{ key: key ?? '', value, line: 1 }],
        };
      }),
    ];
    for (const { path, line, read } of sources) {
      const source = join(dirname(file), path);
      if (isIgnored(source, false, withGitignoreOf(dirname(source), rulesAbove(dirname(source))))) continue;
      try {
        yield { ...identity, file: source, entries: read(readRegularFile(source)) };
      } catch (error) {
        // The name is left out: it may be a literal that was put in the wrong list.
        yield { file, line, message: `the file that secretGenerator names here cannot be read: ${causeOf(error)}` };
      }
    }
  }
}
