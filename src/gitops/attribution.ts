import { isHelmRelease, type Secret } from '../objects/secret.ts';
import type { Policy } from '../policy/policy.ts';
import { BUILT_IN_SOURCES, TRACKING_ID, type Writer } from '../policy/sources.ts';
import type { Decryption, GitopsWrite } from '../rules/subject.ts';
import { appOf, trackedApp } from './app.ts';
import { fieldsOf, lists, type Trace, traceFinder } from './trace.ts';

/** These start from the live object, marks and annotation and all, and are never an apply. */
export const HAND_EDITS: readonly string[] = ['kubectl-edit', 'kubectl-patch', 'kubectl-replace'];

export type DecryptionReader = (namespace: string, name: string) => Promise<Decryption>;

export interface Write {
  readonly secret: Secret;
  readonly old?: Secret;
  readonly writer: Writer;
  readonly keys: readonly string[];
  /** Judge the manifest behind the write, as if it were applied afresh: keys that it does not list drop out. */
  readonly afresh?: boolean;
}

export interface Attribution extends GitopsWrite {
  readonly source: string;
  readonly app: string;
}

/**
 * Operators copy marks from parent to child, so a mark counts only in a client's own apply. Of the marks, only Argo
 * CD's names the Secret; the others need `stringData` as well, or an operator that applies its child would be denied.
 */
function markedSource(
  { secret, old, writer }: Write,
  trace: Trace | undefined,
  usesStringData: boolean,
): string | undefined {
  if (!writer.fieldManager || HAND_EDITS.includes(writer.fieldManager) || !(trace ?? usesStringData)) return undefined;
  return BUILT_IN_SOURCES.find(({ mark }) => {
    if (!secret.metadata[mark.in].has(mark.key)) return false;
    if (old?.metadata[mark.in].has(mark.key) && !trace?.has(mark.in, mark.key)) return false;
    return mark.key === TRACKING_ID ? trackedApp(secret.metadata) !== undefined : usesStringData;
  })?.name;
}

/** A client that names no field manager still gets an entry, and takes over each value that it changes. */
function managerOf({ secret, writer, keys: [key = ''] }: Write): string {
  if (writer.fieldManager) return writer.fieldManager;
  const entries = secret.metadata.managedFields;
  return entries.find((entry) => entry.operation === 'Update' && fieldsOf(entry).has('data', key))?.manager ?? '';
}

/** Says which GitOps source makes a write, and how it gave the values. Undefined for any other write. */
export async function attribute(
  write: Write,
  policy: Policy,
  readDecryption: DecryptionReader,
): Promise<Attribution | undefined> {
  const { secret } = write;
  if (write.keys.length === 0 || isHelmRelease(secret)) return undefined;

  const traceOf = traceFinder(secret, managerOf(write), write.old);
  const keys = write.afresh ? write.keys.filter((key) => !traceOf(key) || lists(traceOf(key), key)) : write.keys;
  const stringDataKeys = new Set(
    keys.filter((key) => secret.literal.stringData.has(key) || traceOf(key)?.has('stringData', key)),
  );
  const identified = policy.sourceOf(write.writer);
  const source = identified ?? markedSource(write, traceOf(keys[0] ?? ''), stringDataKeys.size > 0);
  if (source === undefined) return undefined;

  const app = appOf(source, secret.metadata);
  let decryption: Decryption | undefined;
  if (identified === 'flux' && stringDataKeys.size < keys.length) {
    const [namespace, name] = app.split('/');
    decryption = namespace && name ? await readDecryption(namespace, name) : 'unnamed';
  }
  return { source, app, keys, stringDataKeys, decryption };
}
