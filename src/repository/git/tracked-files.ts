import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Repository } from './repository.ts';
import { repositoryRoot } from './root.ts';

/** The files that are in Git although a .gitignore covers them. Git is asked only once something is ignored. */
export class TrackedFiles {
  readonly #byRoot = new Map<string, Set<string>>();
  readonly #onError: (root: string, error: unknown) => void;

  constructor(onError: (root: string, error: unknown) => void) {
    this.#onError = onError;
  }

  /** Whether it is such a file, or a folder with one in it. */
  has(path: string): boolean {
    const root = repositoryRoot(dirname(resolve(path)));
    if (root === undefined) return false;
    if (!this.#byRoot.has(root)) this.#byRoot.set(root, this.#listed(root));
    return this.#byRoot.get(root)?.has(resolve(path)) ?? false;
  }

  #listed(root: string): Set<string> {
    const paths = new Set<string>();
    // Without an index nothing is tracked. In a linked work tree `.git` is a file, and the index is elsewhere.
    if (statSync(join(root, '.git')).isDirectory() && !existsSync(join(root, '.git', 'index'))) return paths;
    try {
      for (const file of new Repository(root).trackedButIgnored())
        for (let path = file; path !== root; path = dirname(path)) paths.add(path);
    } catch (error) {
      this.#onError(root, error);
    }
    return paths;
  }
}
