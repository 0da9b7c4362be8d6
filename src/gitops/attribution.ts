import { and, type Cel, not, or } from '../cel/expression.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { IS_HELM_RELEASE, isHelmRelease } from '../kinds/secret.ts';
import { IS_MARKED, markedSource } from './marks.ts';
import { builtInSource } from './sources/index.ts';
import { lists, ownedFields, traceFinder } from './trace.ts';
import type { GitopsWrite, Write } from './write.ts';
import { IS_SOURCE, type SourceFinder } from './writer.ts';

export interface Attribution extends GitopsWrite {
  readonly source: string;
  readonly app: string;
  /** Still to be read, for `decryption`. */
  readonly kustomization?: ObjectName;
}

/** A client that names no field manager still gets an entry, and takes over each value that it changes. */
function managerOf({ secret, writer, keys: [key = ''] }: Write): string {
  if (writer.fieldManager) return writer.fieldManager;
  const entries = secret.metadata.managedFields;
  return entries.find((entry) => entry.operation === 'Update' && ownedFields(entry).has('data', key))?.manager ?? '';
}

/** Says which GitOps source makes a write, and how it gave the values. Undefined for any other write. */
export function attribute(write: Write, sourceOf: SourceFinder): Attribution | undefined {
  const { secret } = write;
  if (write.keys.length === 0 || isHelmRelease(secret)) return undefined;

  const traceOf = traceFinder(secret, managerOf(write), write.old);
  const keys = write.asCreate ? write.keys.filter((key) => !traceOf(key) || lists(traceOf(key), key)) : write.keys;
  const stringDataKeys = new Set(
    keys.filter((key) => secret.literal.stringData.has(key) || traceOf(key)?.has('stringData', key)),
  );
  const identified = sourceOf(write.writer);
  const source = identified ?? markedSource(write, traceOf(keys[0] ?? ''), stringDataKeys.size > 0);
  if (source === undefined) return undefined;

  const { appOf, kustomizationOf } = builtInSource(source) ?? {};
  const app = appOf?.(secret.metadata) ?? '';
  if (!kustomizationOf || identified === undefined || stringDataKeys.size === keys.length)
    return { source, app, keys, stringDataKeys };
  const kustomization = kustomizationOf(secret.metadata);
  return { source, app, keys, stringDataKeys, kustomization, decryption: kustomization ? 'unreadable' : 'unnamed' };
}

/** `attribute`, for a Secret that has data. */
export const IS_FROM_GITOPS: Cel = and(or(IS_SOURCE, IS_MARKED), not(IS_HELM_RELEASE));
