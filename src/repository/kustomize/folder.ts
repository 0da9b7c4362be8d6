import { dirname, resolve } from 'node:path';
import type { KustomizeFolder } from '../../inventory/kustomize-route.ts';
import type { Kustomization } from './kustomization.ts';

/** What the inventory keeps of a kustomization: what it builds from, and how it names and changes its Secrets. */
export function folderOf(kustomization: Kustomization, file: string): KustomizeFolder {
  const { namespace, includes, tools, secretNames, changes } = kustomization;
  const folder = resolve(dirname(file));
  const absolute = (paths: readonly string[]): string[] => paths.map((path) => resolve(folder, path));
  return {
    ...changes,
    file,
    folder,
    components: absolute(changes.components),
    namespace,
    includes: absolute(includes),
    tools: absolute(tools),
    patchFiles: absolute(changes.patchFiles),
    generators: secretNames,
  };
}
