import type { Decryption } from '../kinds/kustomization.ts';
import type { Secret } from '../kinds/secret.ts';
import type { Writer } from './sources/source.ts';

export interface Write {
  readonly secret: Secret;
  readonly old?: Secret;
  readonly writer: Writer;
  readonly keys: readonly string[];
  /** Judge the manifest behind the write, as if it created the Secret: keys that it does not list drop out. */
  readonly asCreate?: boolean;
}

export interface GitopsWrite {
  /** The keys that get a value from this write. */
  readonly keys: readonly string[];
  readonly stringDataKeys: ReadonlySet<string>;
  /** Set only for a source that erases the traces of `stringData`. */
  readonly decryption?: Decryption;
}
