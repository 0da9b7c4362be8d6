import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { isNamedKustomization } from '../../inventory/kustomize-builds.ts';
import { CONFIG_MAP } from '../../kinds/config-map.ts';
import type { KindName } from '../../kinds/kind.ts';
import type { ObjectName } from '../../kinds/metadata.ts';
import { SECRET } from '../../kinds/secret.ts';
import { flag, listOf, parseAs, text } from '../../kinds/shape.ts';
import { type Fields, fieldsAt, isFields } from '../../text/fields.ts';
import { countLineBreaks, decodeText } from '../../text/lines.ts';
import { Problem } from '../../text/problem.ts';
import { isVersionedName } from '../../values/versioned-name.ts';
import { inside, type Located } from '../located.ts';
import { anyCase } from './letter-case.ts';

const SOME_HASH = '-2456789bcd';
const MAX_ENV_LINES = 100_000;

const strings = listOf(z.string());
const options = z
  .object({
    disableNameSuffixHash: flag,
    immutable: flag,
    labels: z.unknown().optional(),
    annotations: z.unknown().optional(),
  })
  .nullish()
  .catch(undefined);
const generatorSchema = z.object({
  type: text.catch(''),
  options,
  name: text,
  namespace: text,
  literals: strings,
  envs: strings,
  env: text,
  files: strings,
});
const kustomizationSchema = z.object({
  namePrefix: text.catch(''),
  nameSuffix: text.catch(''),
  generatorOptions: options,
  namespace: text,
  secretGenerator: listOf(generatorSchema),
  configMapGenerator: listOf(generatorSchema).catch([]),
});

export interface GeneratedEntry {
  readonly key: string;
  readonly value: string | Buffer;
  readonly line: number | undefined;
}

/** What a generator makes. */
export interface Generated extends ObjectName {
  readonly kind: KindName;
  readonly builtName: string;
  /** The file that has the generator. Its values may be in another. */
  readonly definedIn: string;
}

/** How a kustomization uses another file. */
export type FileUse =
  | { readonly as: 'env'; readonly generated: Generated }
  | { readonly as: 'value'; readonly generated: Generated; readonly key: string }
  | { readonly as: 'patch'; readonly target: Fields }
  | { readonly as: 'Helm values' };

export interface NamedFile {
  readonly path: string;
  readonly use: FileUse;
  /** Where it is named. */
  readonly file: string;
  readonly line: number | undefined;
}

export interface Literals {
  readonly generated: Generated;
  readonly entries: readonly GeneratedEntry[];
  /** The Secret that it makes, without its values. */
  readonly shell?: Located<Fields>;
}

export function isKustomization(document: unknown, file: string): document is Fields {
  if (!isFields(document)) return false;
  // Flux has a Kustomization of its own, which people also keep in a file of this name.
  if (anyCase(document, 'secretGenerator') === undefined && document.spec !== undefined) return false;
  const kind = anyCase(document, 'kind') ?? (isNamedKustomization(file) && 'Kustomization');
  return kind === 'Kustomization' || kind === 'Component';
}

function assignment(source: string, line: number | undefined): GeneratedEntry[] {
  const [, key, value = ''] = /^\s*(?:export +)?([-\w.]+)\s*=(.*)$/s.exec(source) ?? [];
  // SOPS keeps its own records among the variables of a file that it has encrypted.
  if (
    key === undefined ||
    /^sops_(?:(?:age|pgp|kms|gcp_kms|azure_kv|hc_vault|key_groups)__|mac$|version$|lastmodified$|\w*crypted_)/.test(key)
  )
    return [];
  return [{ key, line, value: value.trim().replace(/^(["'])(.*)\1$/s, '$2') }];
}

/** A pasted PEM block is one value, although its last line reads like an assignment. */
const PEM_OR_LINE =
  /(.*-----BEGIN [A-Z ]{1,40}-----(?:\r?\n[\w+/=:, -]*){0,200}?\r?\n-----END [A-Z ]{1,40}-----.*|.*)(?:\r\n?|\n|$)/g;

export function envEntries(bytes: Buffer): GeneratedEntry[] {
  const source = decodeText(bytes);
  if (countLineBreaks(source) > MAX_ENV_LINES)
    throw new Problem('more than the limit of 100,000 lines, which no Secret can hold');
  let line = 1;
  return [...source.matchAll(PEM_OR_LINE)].flatMap(([, one = '']) => {
    const start = line;
    line += 1 + countLineBreaks(one);
    return assignment(one.startsWith('-----BEGIN') ? `PEM=${one}` : one, start);
  });
}

function* partsOf(
  at: Located,
  kind: KindName,
  generator: z.output<typeof generatorSchema>,
  { namespace: imposed, namePrefix, nameSuffix, generatorOptions }: z.output<typeof kustomizationSchema>,
): Generator<Literals | NamedFile> {
  const { name, type, literals, envs, env, files } = generator;
  const given = [generatorOptions, generator.options];
  const hashed = !given.some((one) => one?.disableNameSuffixHash);
  const namespace = imposed || generator.namespace;
  const builtName = `${namePrefix}${name}${nameSuffix}${hashed ? SOME_HASH : ''}`;
  const generated = { kind, name, namespace, builtName, definedIn: at.file };
  const annotations = { ...fieldsAt(generatorOptions?.annotations), ...fieldsAt(generator.options?.annotations) };
  const immutable = given.some((one) => one?.immutable) && !isVersionedName(builtName);
  const value = { kind: kind.name, type, immutable, metadata: { name, namespace, annotations } };
  if (kind === SECRET && (type !== '' || immutable)) yield { generated, entries: [], shell: { ...at, value } };
  const named = (path: string, use: FileUse, ...place: PropertyKey[]): NamedFile => ({
    path: join(dirname(at.file), path),
    use,
    file: at.file,
    line: at.lineOf(place),
  });
  yield { generated, entries: literals.flatMap((literal, item) => assignment(literal, at.lineOf(['literals', item]))) };
  for (const [item, path] of envs.entries()) yield named(path, { as: 'env', generated }, 'envs', item);
  if (env !== '') yield named(env, { as: 'env', generated }, 'env');
  for (const [item, source] of files.entries()) {
    const [key = '', path = ''] = source.includes('=') ? source.split('=', 2) : [basename(source), source];
    yield named(path, { as: 'value', generated, key }, 'files', item);
  }
}

/** The values that a kustomization holds, and the files in which it finds more. */
export function* partsOfKustomization(located: Located<Fields>): Generator<Literals | NamedFile> {
  const kustomization = parseAs(kustomizationSchema, located.value, 'kustomization');
  for (const [list, kind] of [
    ['secretGenerator', SECRET],
    ['configMapGenerator', CONFIG_MAP],
  ] as const) {
    for (const [index, generator] of kustomization[list].entries()) {
      yield* partsOf(inside(located, [list, index], generator), kind, generator, kustomization);
    }
  }
  for (const list of ['patches', 'patchesJson6902', 'helmCharts']) {
    const items = located.value[list];
    for (const [index, item] of Array.isArray(items) ? items.entries() : []) {
      const [{ path, valuesFile }, target] = [fieldsAt(item), fieldsAt(item, 'target')];
      const where = { file: located.file, line: located.lineOf([list, index]) };
      if (typeof path === 'string' && target.kind === 'Secret')
        yield { ...where, path: join(dirname(located.file), path), use: { as: 'patch', target } };
      if (typeof valuesFile === 'string' && !valuesFile.includes('://'))
        yield { ...where, path: join(dirname(located.file), valuesFile), use: { as: 'Helm values' } };
    }
  }
}

/** The same generators as a file of their own, which `generators` lists. */
export function partsOfPlugin(located: Located<Fields>): Iterable<Literals | NamedFile> | undefined {
  const { apiVersion, kind } = located.value;
  if (apiVersion !== 'builtin' || (kind !== 'SecretGenerator' && kind !== 'ConfigMapGenerator')) return undefined;
  const generator = parseAs(generatorSchema, { ...fieldsAt(located.value, 'metadata'), ...located.value }, kind);
  return partsOf(located, kind === 'SecretGenerator' ? SECRET : CONFIG_MAP, generator, kustomizationSchema.parse({}));
}
