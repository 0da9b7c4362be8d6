// Nothing here can hide a value, so a malformed field is kustomize's to report.
import { dirname, resolve } from 'node:path';
import * as z from 'zod';
import type { KustomizeFolder } from '../../inventory/kustomize-builds.ts';
import { flag, listOf, text } from '../../kinds/shape.ts';

const paths = listOf(z.string()).catch([]);
const hashOption = z.object({ disableNameSuffixHash: flag }).nullish().catch(undefined);

const folderSchema = z.object({
  namespace: text.catch(''),
  resources: paths,
  bases: paths,
  components: paths,
  patchesStrategicMerge: paths,
  patches: listOf(z.object({ path: text })).catch([]),
  generatorOptions: hashOption,
  secretGenerator: listOf(z.object({ name: text, namespace: text, behavior: text, options: hashOption })).catch([]),
});

/** What a kustomization builds from, and how it names its Secrets. */
export function folderOf(document: unknown, file: string): KustomizeFolder {
  const { namespace, generatorOptions, secretGenerator, patches, ...lists } = folderSchema.parse(document);
  const folder = resolve(dirname(file));
  const included = [...Object.values(lists).flat(), ...patches.map(({ path }) => path)];
  return {
    folder,
    namespace,
    includes: included.filter(Boolean).map((path) => resolve(folder, path)),
    generators: secretGenerator.map(({ behavior, options, ...name }) => ({
      ...name,
      hashed: !options?.disableNameSuffixHash && !generatorOptions?.disableNameSuffixHash,
      creates: behavior === '' || behavior === 'create',
    })),
  };
}
