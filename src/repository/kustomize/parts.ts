// What there is to judge in a kustomization: the values that it spells out, and the files in which it finds more.
import { basename, dirname, join } from 'node:path';
import { SECRET } from '../../kinds/secret.ts';
import type { Fields } from '../../text/fields.ts';
import type { Path } from '../../text/words.ts';
import { isVersionedName } from '../../values/versioned-name.ts';
import type { Located } from '../located.ts';
import type { NamedFile, FileUse } from '../named-file.ts';
import { entryIn, type GeneratedEntry } from './env-file.ts';
import type { Generated, KustomizeGenerator } from './generator.ts';
import type { Kustomization } from './kustomization.ts';

export type Part =
  | { readonly type: 'literals'; readonly generated: Generated; readonly entries: readonly GeneratedEntry[] }
  | { readonly type: 'secret without values'; readonly generated: Generated; readonly secret: Located<Fields> }
  | { readonly type: 'file'; readonly named: NamedFile };

function filePart({ file, lineOf }: Located, place: Path, path: string, use: FileUse): Part {
  return { type: 'file', named: { path: join(dirname(file), path), use, file, line: lineOf(place) } };
}

/** The Secret that a generator makes, if rules have something to judge in it besides its values. */
function* secretWithoutValues({ written, generated, annotations, immutable }: KustomizeGenerator): Generator<Part> {
  const { kind, name, namespace, builtName } = generated;
  const { type } = written.value;
  // With a hash in its name, an immutable Secret is replaced rather than changed.
  const isFixed = immutable && !isVersionedName(builtName);
  if (kind !== SECRET || (type === '' && !isFixed)) return;
  const value = { kind: kind.name, type, immutable: isFixed, metadata: { name, namespace, annotations } };
  yield { type: 'secret without values', generated, secret: { ...written, value } };
}

export function* partsOfGenerator(generator: KustomizeGenerator): Generator<Part> {
  const { written, generated } = generator;
  const { literals, envs, env, files } = written.value;
  yield* secretWithoutValues(generator);
  const entries = literals.flatMap((literal, index) => entryIn(literal, written.lineOf(['literals', index])) ?? []);
  if (entries.length > 0) yield { type: 'literals', generated, entries };
  for (const [index, path] of envs.entries()) yield filePart(written, ['envs', index], path, { as: 'env', generated });
  if (env !== '') yield filePart(written, ['env'], env, { as: 'env', generated });
  for (const [index, source] of files.entries()) {
    const [key = '', path = ''] = source.includes('=') ? source.split('=', 2) : [basename(source), source];
    yield filePart(written, ['files', index], path, { as: 'value', generated, key });
  }
}

export function* partsOfKustomization({ generators, valueFiles, includes, inline }: Kustomization): Generator<Part> {
  for (const generator of generators) yield* partsOfGenerator(generator);
  // kustomize takes a resource of any name.
  for (const path of includes.filter((one) => !one.includes('\n') && !one.includes('://'))) {
    const named = { path: join(dirname(inline.file), path), file: inline.file, line: undefined };
    yield { type: 'file', named: { ...named, use: { as: 'manifests' }, isGuess: true } };
  }
  for (const { place, path, use } of valueFiles) yield filePart(inline, place, path, use);
}
