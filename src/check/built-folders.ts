import type { Route, Way } from '../inventory/kustomize-route.ts';

/** The kustomizations whose output has been judged. */
export class BuiltFolders {
  /** `--render` was given, so it is no advice any more. */
  wasTried = false;
  readonly #folders = new Set<string>();

  /** Takes an absolute folder. */
  add(folder: string): void {
    this.#folders.add(folder);
  }

  has({ root }: Way): boolean {
    return root !== undefined && this.#folders.has(root.folder);
  }

  hasAll({ ways }: Route): boolean {
    return ways.every((way) => this.has(way));
  }

  /** How to see what was not built. `--render` builds kustomizations as they stand, without the components that Flux or Argo CD adds. */
  adviceOn({ ways }: Route): string {
    return this.wasTried || ways.some(({ root }) => !root)
      ? 'that could not be built here, so only "secretgate audit" sees the result'
      : '--render checks what is built';
  }
}
