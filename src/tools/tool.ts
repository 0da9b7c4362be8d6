// What a file in this folder can say about a tool that makes, copies or restarts. It holds names, and never a value.

import type { Contents, Kind, KindName } from '../kinds/kind.ts';
import type { LabelSelector } from '../kinds/label-selector.ts';
import type { KindAndName, Metadata, ObjectName } from '../kinds/metadata.ts';
import type { Workload } from '../kinds/pod-template.ts';
import { SECRET } from '../kinds/secret.ts';
import type { Matcher } from '../text/pattern.ts';
import type { Sync } from './sync.ts';

/**
 * What becomes of a Secret that is deleted, while the object that makes it stays.
 *
 * - `at once`, `at next refresh`, `at next mount`: it comes back as it was.
 * - `in part`: it comes back without the keys that others wrote.
 * - `issued anew`: it comes back with a fresh credential that works in the old one's place.
 * - `different`: it comes back with another value, which nothing else knows.
 */
export type Remaking =
  'at once' | 'at next refresh' | 'at next mount' | 'in part' | 'issued anew' | 'different' | 'never';

/** Where values are kept, outside a Secret. */
export interface Store extends KindAndName {
  /** Empty if the store is the same in all namespaces. */
  readonly namespace: string;
}

/** The store whose entries are the Secrets of a namespace. */
export const secretsOfNamespace = (namespace: string): Store => ({ kind: SECRET.name, namespace, name: '' });

/** Values that pass between a Secret and an entry of a store. */
export interface Flow {
  readonly direction: 'into Secret' | 'out of Secret';
  /** In the namespace of the object that has the flow. */
  readonly secret: string | LabelSelector;
  /** Undefined if it may be any. */
  readonly store?: Store;
  readonly entry: string | Matcher;
  /** The part of the entry, if not all of it. */
  readonly property?: string;
  /** The version of the entry, if it stays with that one when a later one comes. */
  readonly pinnedTo?: string;
  /** The key of the Secret, if it is one alone. */
  readonly key?: string;
  /** Values pass unchanged: to or from `key`, or without that under the names of the entry's properties. */
  readonly isVerbatim: boolean;
  /** The keys of another reader that a filter keeps from this one. */
  readonly withholds?: Matcher;
}

/** What a cluster-wide object has made in each namespace that it names or selects. */
export interface Offspring {
  readonly kind: KindName;
  readonly contents: Pick<ToolObject, 'references' | 'facts'>;
  readonly namespaces: readonly string[];
  readonly selectors: readonly LabelSelector[];
}

/** What an object of a tool says beyond the Secrets that it names. Its references with `produces` are what it makes. */
export interface ToolFacts {
  /** Whether it is healthy. Absent if it has no status that could tell. */
  readonly sync?: Sync;
  readonly remakes?: Remaking;
  /** Its values come from outside the cluster, and can change there unseen. */
  readonly hasProvider?: boolean;
  /** The store that it mainly reads from. The names are safe to show. */
  readonly store?: KindAndName;
  /** Every store, generator and Secret that it takes values from, as KIND/NAME and safe to show. */
  readonly sources?: readonly string[];
  readonly offspring?: Offspring;
  /** Its status shows that the Secret was written from its present spec. */
  readonly hasSyncedSources?: boolean;
  /** Its spec is the one that it was made with. */
  readonly isUnedited?: boolean;
  /** It writes into a Secret beside others, and leaves their keys alone. */
  readonly merges?: boolean;
  readonly flows?: readonly Flow[];
  /** For a store: where its entries really are. */
  readonly standsFor?: Store;
  /** For a store that takes an entry under several names: the one by which it is compared. */
  readonly usualSpellingOf?: (entry: string) => string;
  /** Its values can be decrypted only under its own name, or only in a namespace. */
  readonly sealedFor?: { readonly ownName: boolean; readonly namespace: string };
  /** It may work a value into further keys of its Secret, as a template does. */
  readonly derivesKeys?: boolean;
  /** The workloads that it restarts when what it makes has changed. */
  readonly restarts?: readonly KindAndName[];
  /** It keeps a copy of some Secrets, until it reads them again. */
  readonly keeps?: KeptCopy;
}

export interface KeptCopy {
  /** The Secrets that it copies from. */
  readonly secrets: readonly string[];
  /** It read them no earlier than this, and put the result in place. */
  readonly readAt?: number;
  /** What its own spec says is in place. */
  readonly isApplied: boolean;
  /** The command that makes it read them again, without its name and namespace. */
  readonly command: string;
}

export interface ToolObject<Type extends string = 'tool'> extends Contents {
  readonly type: Type;
  readonly facts: ToolFacts;
}

/** What a tool reads from a Secret's labels and annotations. */
export interface Marks {
  /** It is a copy of this Secret. */
  readonly copyOf?: ObjectName;
  /** It is a copy of a Secret of the same name, in a namespace that it does not tell. */
  readonly isPushedCopy?: boolean;
  /** It is a copy that its tool makes again if it is deleted. */
  readonly isRemade?: boolean;
  /** Whether it surely lets itself be copied into a namespace. Present if it may be copied anywhere. */
  readonly allowsCopyIn?: Matcher;
  /** Whether it is surely copied into a namespace, under its own name. Present if it may be copied so anywhere. */
  readonly pushesTo?: Matcher;
  /** The tool copies it, or made it as a copy, in a way that is not followed. */
  readonly unfollowedCopier?: string;
  /** The object that applied it, and may have filled it in from other Secrets. */
  readonly renderedBy?: KindAndName & ObjectName;
  /** How a restarter is to treat it. */
  readonly restartMark?: string;
}

/** A flag with which a tool's controller runs. */
export interface ControllerFlag {
  readonly name: string;
  readonly appliesIn: Matcher;
}

export interface WorkloadToRestart {
  readonly kind: KindName;
  readonly metadata: Metadata;
  readonly workload: Workload;
}

/** Whether a workload is restarted when a Secret that it reads has changed. */
export type RestartTest = (secret: { name: string; marks: Marks }, hasFlag: (name: string) => boolean) => boolean;

/** A container that mounts what an object of a tool provides. */
export interface ProvidedMount extends KindAndName {
  readonly container: string;
  readonly bySubPath: boolean;
}

export interface Tool {
  /** The `origin.type` of the Secrets that it makes. */
  readonly origin?: string;
  readonly kinds: readonly Kind<ToolObject<string>>[];
  /** Those of its kinds that make Secrets, and own them. */
  readonly producers?: readonly KindName[];
  /** The field managers under which it writes them. */
  readonly fieldManagers?: readonly string[];
  /** A build of it may write under another name. */
  readonly mayHaveOtherManager?: true;
  /** The object that made a Secret without owning it, if the Secret says. */
  readonly producerOf?: (secret: Metadata) => KindAndName | undefined;
  readonly marksOf?: (secret: Metadata) => Marks;
  /** The Secrets that a workload's annotations name to the tool. */
  readonly namedBy?: (workload: WorkloadToRestart) => readonly (string | Matcher)[];
  readonly mountsOf?: (workload: Workload) => readonly ProvidedMount[];
  readonly restartTestOf?: (workload: WorkloadToRestart) => RestartTest | undefined;
  /** The flags of its controller, if an object runs or installs that. */
  readonly flagsIn?: (object: unknown) => readonly ControllerFlag[];
}
