/** Something that was not judged: a file, or a resource in the cluster. */
export interface Unchecked {
  readonly file?: string;
  readonly line?: number;
  readonly resource?: string;
  readonly message: string;
}
