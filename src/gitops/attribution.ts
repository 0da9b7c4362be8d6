import { and, type Cel, not, or } from '../cel/expression.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { IS_HELM_RELEASE, isHelmRelease, type Secret } from '../kinds/secret.ts';
import { IS_MARKED, markedSource } from './marks.ts';
import { resourceSetOf } from './sources/flux.ts';
import { BUILT_IN_SOURCES, builtInSource } from './sources/index.ts';
import { lists, ownedFields, traceFinder } from './trace.ts';
import type { GitopsWrite, Write } from './write.ts';
import { IS_DERIVED, IS_SOURCE, type SourceFinder } from './writer.ts';

export interface Attribution extends GitopsWrite {
  readonly source: string;
  readonly app: string;
  /** The Flux Kustomization behind the write. Until the caller has read it, `decryption` is `unreadable`. */
  readonly kustomization?: ObjectName;
}

/** A client that names no field manager still gets an entry, and takes over each value that it changes. */
export function managerOf({ secret, old, writer, keys }: Write): string {
  if (writer.fieldManager) return writer.fieldManager;
  const key = keys.find((one) => secret.data.get(one) !== old?.data.get(one)) ?? '';
  const entries = secret.metadata.managedFields;
  return entries.find((entry) => entry.operation === 'Update' && ownedFields(entry).has('data', key))?.manager ?? '';
}

/** Says which GitOps source makes a write, and how it gave the values. Undefined for any other write. */
export function attribute(write: Write, sourceOf: SourceFinder): Attribution | undefined {
  const { secret } = write;
  if (write.keys.length === 0 || isHelmRelease(secret)) return undefined;

  const writer = { user: write.writer.user, groups: write.writer.groups, fieldManager: managerOf(write) };
  const identified = sourceOf(writer);
  if (builtInSource(identified)?.notFromGit?.test(secret, writer)) return undefined;
  const traceOf = traceFinder(secret, writer.fieldManager, write.old);
  const keys = write.asCreate ? write.keys.filter((key) => !traceOf(key) || lists(traceOf(key), key)) : write.keys;
  const stringDataKeys = new Set(
    keys.filter((key) => secret.literal.stringData.has(key) || traceOf(key)?.has('stringData', key)),
  );
  const source = identified ?? markedSource(write, traceOf(keys[0] ?? ''), stringDataKeys.size > 0);
  return source === undefined ? undefined : withApp({ source, keys, stringDataKeys }, secret, identified !== undefined);
}

function withApp(
  { source, keys, stringDataKeys }: Omit<Attribution, 'app'>,
  secret: Secret,
  isIdentified: boolean,
): Attribution {
  const { appOf, kustomizationOf } = builtInSource(source) ?? {};
  const app = appOf?.(secret.metadata) ?? '';
  if (!kustomizationOf || !isIdentified || stringDataKeys.size === keys.length)
    return { source, app, keys, stringDataKeys };
  const kustomization = kustomizationOf(secret.metadata);
  const ifNoKustomization = resourceSetOf(secret.metadata) ? 'resource set' : 'unnamed';
  const decryption = kustomization ? 'unreadable' : ifNoKustomization;
  return { source, app, keys, stringDataKeys, kustomization, decryption };
}

/** `attribute` in CEL, for a Secret that has data. */
export const IS_FROM_GITOPS: Cel = and(
  or(IS_SOURCE, IS_MARKED, IS_DERIVED),
  not(IS_HELM_RELEASE),
  ...BUILT_IN_SOURCES.flatMap(({ notFromGit }) => (notFromGit ? not(notFromGit.cel) : [])),
);
