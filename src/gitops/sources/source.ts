import type { Cel } from '../../cel/expression.ts';
import { isObjectName, type Metadata, type ObjectName } from '../../kinds/metadata.ts';
import type { Secret } from '../../kinds/secret.ts';
import { qualifiedName } from '../../text/words.ts';

/** Who makes a request. */
export interface Writer {
  readonly user?: string;
  readonly groups?: readonly string[];
  readonly fieldManager?: string;
}

/** Who counts as a source: anyone whom one of the three lists matches. */
export interface SourceIdentity {
  readonly name: string;
  readonly users?: readonly string[];
  readonly groups?: readonly string[];
  readonly fieldManagers?: readonly string[];
}

/** The label or annotation that a source puts on what it applies. */
export interface Mark {
  readonly in: 'labels' | 'annotations';
  readonly key: string;
  /** Whether the mark names the object that it is on, which a copied mark does not. The same test in TypeScript and in CEL. */
  readonly namesObject?: { readonly test: (metadata: Metadata) => boolean; readonly cel: Cel };
}

export interface BuiltInSource extends SourceIdentity {
  /** Its name in a message. */
  readonly title: string;
  /** Its word for the thing that applies a set of objects, such as `app` or `Kustomization`. */
  readonly appNoun: string;
  readonly mark: Mark;
  /** The app that applied an object; empty if it names none. This reaches messages, so it must look like a name. */
  readonly appOf?: (metadata: Metadata) => string;
  /** Whether a Secret that it writes does not come from Git. The same test in TypeScript and in CEL. */
  readonly notFromGit?: { readonly test: (secret: Secret, writer: Writer) => boolean; readonly cel: Cel };
  /** For a source that leaves no trace of `stringData`: the Kustomization that says whether it decrypts. */
  readonly kustomizationOf?: (metadata: Metadata) => ObjectName | undefined;
}

export const serviceAccounts = (...names: string[]): string[] => names.map((name) => `system:serviceaccount:${name}`);

/** The object that the labels `GROUP/namespace` and `GROUP/name` point at. */
export function labelledOwner({ labels }: Metadata, group: string): ObjectName | undefined {
  const namespace = labels.get(`${group}/namespace`) ?? '';
  const name = labels.get(`${group}/name`) ?? '';
  return isObjectName(namespace) && isObjectName(name) ? { namespace, name } : undefined;
}

export function labelledApp(metadata: Metadata, group: string): string {
  const owner = labelledOwner(metadata, group);
  return owner ? qualifiedName(owner) : '';
}
