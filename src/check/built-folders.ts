import type { Route, Way } from '../inventory/kustomize-route.ts';

const RENDER = '--render checks what is built';
const ONLY_AUDIT = 'that could not be built here, so only "secretgate audit" sees the result';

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

  /**
   * How to see what was not built of a kustomization, or undefined if all was. `--render` builds kustomizations as they
   * stand, without the components that Flux or Argo CD adds.
   */
  adviceOn({ ways }: Route): string | undefined {
    if (ways.every((way) => this.has(way))) return undefined;
    return this.wasTried || ways.some(({ root }) => !root) ? ONLY_AUDIT : RENDER;
  }
}
