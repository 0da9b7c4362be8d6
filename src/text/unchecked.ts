/** Something that was not judged: a file, or a resource in the cluster. */
export interface Unchecked {
  readonly file?: string;
  readonly line?: number;
  /** Set if it is an earlier version of the file, which this commit brought. */
  readonly commit?: string;
  readonly resource?: string;
  readonly message: string;
}
