import { statSync } from 'node:fs';
import { causeOf } from '../text/problem.ts';
import { readSettings } from '../text/settings-file.ts';

const INTERVAL = 500;

export interface Reload {
  readonly load: (contents: Buffer[]) => void;
  readonly succeeded: () => void;
  readonly failed: (error: unknown) => void;
}

/** What the files hold, or why they cannot be read. */
type Snapshot = Buffer[] | { readonly error: unknown };

function snapshotOf(files: readonly string[]): Snapshot {
  try {
    return files.map(readSettings);
  } catch (error) {
    return { error };
  }
}

function same(one: Snapshot, other: Snapshot): boolean {
  if (Array.isArray(one)) return Array.isArray(other) && one.every((bytes, index) => other[index]?.equals(bytes));
  return !Array.isArray(other) && causeOf(one.error) === causeOf(other.error);
}

/**
 * Loads files now, and throws if that fails; then loads them again whenever they change.
 *
 * It compares contents, since the kubelet swaps a symbolic link further up the path, which watchers miss. A change
 * counts once it is seen twice: a half-written policy can be a valid one.
 */
export function watchFiles(files: readonly string[], { load, succeeded, failed }: Reload): void {
  const first = files.map(readSettings);
  load(first);
  // A pipe reads as empty the second time, and an empty policy is a valid one.
  if (!files.every((file) => statSync(file).isFile())) return;
  let handled: Snapshot = first;
  let previous: Snapshot = first;
  setInterval(() => {
    const current = snapshotOf(files);
    if (!same(current, previous)) previous = current;
    else if (!same(current, handled)) {
      handled = current;
      try {
        if (!Array.isArray(current)) throw current.error;
        load(current);
        succeeded();
      } catch (error) {
        failed(error);
      }
    }
  }, INTERVAL).unref();
}
