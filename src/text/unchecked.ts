/** Something that was not judged: a file, or a resource in the cluster. */
export interface Unchecked {
  readonly file?: string;
  readonly line?: number;
  /** Set if it is an earlier version of the file, which this commit brought. */
  readonly commit?: string;
  readonly resource?: string;
  /** Set if it is nothing wrong, and only of a kind that is not read in full. */
  readonly reason?:
    | 'chart'
    | 'package'
    | 'template'
    | 'jsonnet'
    | 'other source'
    | 'other tool'
    | 'keystore'
    | 'git-crypt'
    | 'outside'
    | 'ignored'
    | 'dependencies'
    | 'patched'
    | 'not followed'
    | 'no namespace';
  readonly message: string;
}
