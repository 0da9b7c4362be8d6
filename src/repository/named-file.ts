import type { Fields } from '../text/fields.ts';
import type { Generated } from './kustomize/generator.ts';

/** How one file uses another. */
export type FileUse =
  /** For a kustomize generator: as its lines of KEY=VALUE, or as the value of one key. */
  | { readonly as: 'env'; readonly generated: Generated }
  | { readonly as: 'value'; readonly generated: Generated; readonly key: string }
  | { readonly as: 'patch'; readonly target: Fields }
  | { readonly as: 'Helm values' | 'manifests' }
  /** A template puts its text into an object. */
  | { readonly as: 'text'; readonly isInSecret: boolean; readonly key?: string };

export interface NamedFile {
  /** With `isGuess`, it may have `*` and `**` in it. */
  readonly path: string;
  readonly use: FileUse;
  /** The file and the line that name it. */
  readonly file: string;
  readonly line: number | undefined;
  /** It need not exist, and is not read if it is excluded. */
  readonly isGuess?: boolean;
}
