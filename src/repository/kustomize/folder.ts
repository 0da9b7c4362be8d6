import { dirname, resolve } from 'node:path';
import type { KustomizeFolder } from '../../inventory/kustomize-builds.ts';
import type { Kustomization } from './kustomization.ts';

/** What the inventory keeps of a kustomization: what it builds from, and how it names its Secrets. */
export function folderOf({ namespace, includes, secretNames }: Kustomization, file: string): KustomizeFolder {
  const folder = resolve(dirname(file));
  return { folder, namespace, includes: includes.map((path) => resolve(folder, path)), generators: secretNames };
}
