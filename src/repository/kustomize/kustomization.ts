// The one reader of kustomization files. All else works from the `Kustomization` that it gives.
import * as z from 'zod';
import { isNamedKustomization } from '../../inventory/kustomize-builds.ts';
import type { GeneratedName, OverlayChanges } from '../../inventory/kustomize-route.ts';
import { CONFIG_MAP } from '../../kinds/config-map.ts';
import { SECRET } from '../../kinds/secret.ts';
import { flag, listOf, ShapeProblem, text } from '../../kinds/shape.ts';
import { type Fields, fieldsAt, isFields, listAt, textAt } from '../../text/fields.ts';
import { decodeText } from '../../text/lines.ts';
import type { Path } from '../../text/words.ts';
import { documentsIn } from '../documents.ts';
import { inside, type Located } from '../located.ts';
import { readRegularFile } from '../read.ts';
import { changesOfOverlay } from './changes.ts';
import { generatorOf, generatorSchema, type KustomizeGenerator, sharedSettingsSchema } from './generator.ts';
import { anyCase, usuallySpelt } from './letter-case.ts';

export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** A file besides a generator's that may hold values. */
export interface ValueFile {
  readonly path: string;
  readonly use: { readonly as: 'patch'; readonly target: Fields } | { readonly as: 'Helm values' };
  /** Where the kustomization names it. */
  readonly place: Path;
}

/** Its paths are as written, and so relative to its folder. */
export interface Kustomization {
  /** The patches, charts and URLs, in which values may be spelt out, with the file and the lines of the kustomization. */
  readonly inline: Located<Fields>;
  /** A component is built only as a part of another kustomization. */
  readonly isComponent: boolean;
  readonly namespace: string;
  /** The files and folders whose objects it takes in or patches with. */
  readonly includes: readonly string[];
  /** The files and folders that hold its plugins and its charts. */
  readonly tools: readonly string[];
  readonly changes: OverlayChanges;
  /** Every file, folder and URL that a build of it reads. */
  readonly inputs: readonly string[];
  /** Its `generators`, `transformers` and `validators`: each a path, or a configuration that is written in place. */
  readonly plugins: readonly unknown[];
  /** The Secrets that it generates. Their names are known even where their values are malformed. */
  readonly secretNames: readonly GeneratedName[];
  readonly generators: readonly KustomizeGenerator[];
  readonly valueFiles: readonly ValueFile[];
  /** A malformed field that may hide a Secret's value. There are no `generators` then. */
  readonly problem?: ShapeProblem;
}

const paths = listOf(z.string()).catch([]);
const hashOption = z.object({ disableNameSuffixHash: flag }).nullish().catch(undefined);

/** Nothing here can hide a value, so a malformed field reads as absent and is kustomize's to report. */
const outlineSchema = z.object({
  namespace: text.catch(''),
  resources: paths,
  bases: paths,
  components: paths,
  patchesStrategicMerge: paths,
  patches: listOf(z.object({ path: text })).catch([]),
  patchesJson6902: listOf(z.object({ path: text })).catch([]),
  generatorOptions: hashOption,
  secretGenerator: listOf(z.object({ name: text, namespace: text, behavior: text, options: hashOption })).catch([]),
});

const generatorsSchema = sharedSettingsSchema.extend({
  secretGenerator: listOf(generatorSchema),
  configMapGenerator: listOf(generatorSchema).catch([]),
});

function outlineOf(fields: Fields): Pick<Kustomization, 'namespace' | 'includes' | 'secretNames'> {
  const outline = outlineSchema.parse(fields);
  const { resources, bases, components, patchesStrategicMerge, patches, patchesJson6902, generatorOptions } = outline;
  const patchFiles = [...patchesStrategicMerge, ...[...patches, ...patchesJson6902].map(({ path }) => path)];
  return {
    namespace: outline.namespace,
    includes: [...resources, ...bases, ...components, ...patchFiles].filter(
      (path) => path !== '' && !path.includes('\n'),
    ),
    secretNames: outline.secretGenerator.map(({ name, namespace, behavior, options }) => ({
      name,
      namespace,
      hashed: !options?.disableNameSuffixHash && !generatorOptions?.disableNameSuffixHash,
      creates: behavior === '' || behavior === 'create',
    })),
  };
}

function generatorsOf(located: Located<Fields>): Pick<Kustomization, 'generators' | 'problem'> {
  const { success, data, error } = generatorsSchema.safeParse(located.value);
  if (!success) return { generators: [], problem: new ShapeProblem('kustomization', error.issues[0], []) };
  const secrets = data.secretGenerator.map((one, index) =>
    generatorOf(SECRET, inside(located, ['secretGenerator', index], one), data),
  );
  const configMaps = data.configMapGenerator.map((one, index) =>
    generatorOf(CONFIG_MAP, inside(located, ['configMapGenerator', index], one), data),
  );
  return { generators: [...secrets, ...configMaps] };
}

const LISTS_OF_PATHS = [
  'resources',
  'bases',
  'components',
  'crds',
  'configurations',
  'generators',
  'transformers',
  'validators',
  'patchesStrategicMerge',
];
const LISTS_WITH_PATH = ['patches', 'patchesJson6902', 'replacements', 'openapi'];
const LISTS_OF_GENERATORS = ['secretGenerator', 'configMapGenerator'];

/** A generator may give a file a key: `tls.key=certs/server.key` */
export const KEY_BEFORE_PATH = /^[\w.-]+=/;

/** A text of several lines is no path, but a patch or a plugin that is written in place. */
const isPath = (item: unknown): item is string => typeof item === 'string' && !item.includes('\n');

function inputsOf(fields: Fields): string[] {
  const itemsOf = (list: string): unknown[] => [fields[list]].flat();
  const mappingsOf = (list: string): Fields[] => itemsOf(list).filter(isFields);
  const written = [
    ...LISTS_OF_PATHS.flatMap(itemsOf),
    ...LISTS_WITH_PATH.flatMap(mappingsOf).map(({ path }) => path),
    ...LISTS_OF_GENERATORS.flatMap(mappingsOf).flatMap(({ envs, env, files }) => [envs, env, files].flat()),
  ];
  return written.filter(isPath).map((path) => path.replace(KEY_BEFORE_PATH, ''));
}

const isLocalPath = (path: unknown): path is string => typeof path === 'string' && !path.includes('://');

function* valueFilesOf(patchesAndCharts: Fields): Generator<ValueFile> {
  for (const list of ['patches', 'patchesJson6902', 'helmCharts']) {
    const items = patchesAndCharts[list];
    if (!Array.isArray(items)) continue;
    for (const [index, item] of items.entries()) {
      const { path, valuesFile, additionalValuesFiles } = fieldsAt(item);
      const target = fieldsAt(item, 'target');
      const place = [list, index];
      if (typeof path === 'string' && target.kind === 'Secret') yield { path, use: { as: 'patch', target }, place };
      for (const values of [valuesFile, additionalValuesFiles].flat().filter(isLocalPath))
        yield { path: values, use: { as: 'Helm values' }, place };
    }
  }
}

/** kustomize looks for a chart there before it downloads one. */
function chartFoldersOf(fields: Fields): string[] {
  const home = textAt(fields, 'helmGlobals', 'chartHome') || 'charts';
  return listAt(fields, 'helmCharts').map((chart) => `${home}/${textAt(chart, 'name')}`);
}

function readKustomization(document: Located<Fields>): Kustomization {
  const located = usuallySpelt(document);
  const fields = located.value;
  const { kind, helmCharts, patches, patchesJson6902 } = fields;
  // The others are blanked, so that each keeps its line.
  const urlsAmong = (list: string): unknown[] => listAt(fields, list).map((path) => (isLocalPath(path) ? '' : path));
  const remote = { resources: urlsAmong('resources'), bases: urlsAmong('bases'), components: urlsAmong('components') };
  const inline = { helmCharts, patches, patchesJson6902, ...remote };
  const plugins = [fields.generators, fields.transformers, fields.validators].flat().filter(Boolean);
  return {
    ...outlineOf(fields),
    ...generatorsOf(located),
    inline: { ...located, value: inline },
    changes: changesOfOverlay(fields),
    isComponent: kind === 'Component',
    inputs: inputsOf(fields),
    plugins,
    tools: [...plugins.filter(isPath), ...chartFoldersOf(fields)],
    valueFiles: [...valueFilesOf(inline)],
  };
}

function isKustomization(fields: Fields, file: string): boolean {
  // Flux has a Kustomization of its own, which people also keep in a file of this name.
  if (fields.spec !== undefined && anyCase(fields, 'secretGenerator') === undefined) return false;
  const kind = anyCase(fields, 'kind');
  if (kind === undefined || kind === null) return isNamedKustomization(file);
  return kind === 'Kustomization' || kind === 'Component';
}

/** Undefined if the document is something else. */
export function kustomizationIn(document: Located): Kustomization | undefined {
  const { value, file } = document;
  return isFields(value) && isKustomization(value, file) ? readKustomization({ ...document, value }) : undefined;
}

/** Reads the first document of a file that kustomize would take for a kustomization, whatever it holds. */
export function kustomizationInFile(file: string): Kustomization | undefined {
  const documents = [...documentsIn(decodeText(readRegularFile(file)), false)];
  const first = documents.find((document) => 'value' in document);
  return first && readKustomization({ ...first, file, value: fieldsAt(first.value) });
}
