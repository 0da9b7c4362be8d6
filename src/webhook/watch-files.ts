import { statSync } from 'node:fs';
import { causeOf, Problem } from '../text/problem.ts';
import { readSettings } from '../text/settings-file.ts';
import { SECOND } from '../text/time.ts';

const INTERVAL = SECOND / 2;

/** Thrown by `load` for contents that may be usable later. They are then tried again, though they have not changed. */
export class TryLater extends Problem {}

export interface Reload {
  readonly load: (contents: Buffer[]) => void | Promise<void>;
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
export async function watchFiles(files: readonly string[], { load, succeeded, failed }: Reload): Promise<void> {
  const first = files.map(readSettings);
  await load(first);
  // A pipe reads as empty the second time, and an empty policy is a valid one.
  if (!files.every((file) => statSync(file).isFile())) return;

  let handled: Snapshot = first;
  let previous: Snapshot = first;
  let retrying = false;
  async function look(): Promise<void> {
    const current = snapshotOf(files);
    const isSettled = same(current, previous);
    const isNew = !same(current, handled);
    previous = current;
    if (!isSettled || !(isNew || retrying)) return;
    handled = current;
    retrying = false;
    try {
      if (!Array.isArray(current)) throw current.error;
      await load(current);
      succeeded();
    } catch (error) {
      retrying = error instanceof TryLater;
      if (isNew) failed(error);
    }
  }
  const timer = setTimeout(() => void look().then(() => timer.refresh()), INTERVAL).unref();
}
