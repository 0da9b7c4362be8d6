export interface FileVersion {
  readonly path: string;
  /** In history, the commit that brought this version. */
  readonly commit?: string;
  /** Throws if it cannot be read. */
  readonly bytes: () => Buffer;
}

/** What `check` reads: the files on disk, those of one commit, or every version in a range of commits. */
export interface Tree {
  /** The folder that all given paths are in: their repository, or else the innermost that holds them. */
  readonly root: string;
  /** The files under the given paths that are not left out, and whose type is read. */
  readonly files: readonly string[];
  /** The links under the given paths that lead to some of those files. */
  readonly links?: readonly string[];
  /** Whether there is a regular file at a path. */
  readonly has: (path: string) => boolean;
  /** The files of any type in a folder and below it that are not left out. */
  readonly filesUnder: (folder: string) => readonly string[];
  /** Whether a file is kept out of Git by a .gitignore. */
  readonly isIgnored: (path: string) => boolean;
  readonly isExcluded: (path: string) => boolean;
  /** Hands over each version of the files, one at a time, and in history the oldest first. */
  readonly read: (paths: readonly string[], use: (version: FileVersion) => void) => Promise<void>;
}

/** Which files to check. `exclude` is in .gitignore syntax. */
export interface Selection {
  readonly paths: readonly string[];
  readonly exclude: readonly string[];
}
