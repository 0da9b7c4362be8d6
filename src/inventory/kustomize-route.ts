// What kustomizations, Flux and Argo CD do to a file on its way to the cluster.

import type { KindAndName, Metadata, ObjectName } from '../kinds/metadata.ts';
import { remembered } from '../text/groups.ts';
import type { Matcher } from '../text/pattern.ts';
import { goPattern } from '../tools/annotation-syntax.ts';
import type { Directory } from './argo-directory.ts';

export interface GeneratedName extends ObjectName {
  readonly hashed: boolean;
  /** False if it merges into, or replaces, a Secret that is defined elsewhere. */
  readonly creates: boolean;
}

/** What a patch or a replacement says that it is about. An empty kind or name stands for any. */
export interface PatchTarget extends KindAndName {
  /** The keys of labels that an object must have. */
  readonly labels: readonly string[];
  /** The file of its patch, as it is named, if it has one of its own. */
  readonly path?: string;
}

/** What a kustomization, a Flux Kustomization or an Argo CD Application does to the objects that it takes in. */
export interface OverlayChanges {
  /** The prefix and the suffix that it gives every object's name, run together. */
  readonly affixes: string;
  readonly targets: readonly PatchTarget[];
  readonly patchFiles: readonly string[];
  /** The folders of those whose changes go for all that it builds. */
  readonly components: readonly string[];
  /** It runs transformers, or replacements from a file, whose effect is not known. */
  readonly transforms: boolean;
  /** It may change what a Flux Kustomization or an Argo CD Application applies, or where to. */
  readonly reroutes: boolean;
  /** It may give a Secret, or what makes one, another namespace by a patch or a replacement, or have a plugin make one. */
  readonly movesOrMakes: boolean;
  /** The keys of the labels and annotations that it gives every object. */
  readonly adds: readonly string[];
}

/** What a kustomization says of names. Its paths are absolute. */
export interface KustomizeFolder extends OverlayChanges {
  /** As it is shown. */
  readonly file: string;
  readonly folder: string;
  readonly namespace: string;
  /** The files and folders that it builds from. */
  readonly includes: readonly string[];
  /** Those that hold its plugins and its charts. */
  readonly tools: readonly string[];
  readonly generators: readonly GeneratedName[];
}

/** A Flux Kustomization or an Argo CD Application, and the absolute folder that it applies. */
export interface Applier extends KindAndName, OverlayChanges {
  readonly file: string;
  readonly folder: string;
  /** It names the root, which may as well be that of another repository. */
  readonly mayBeForeign: boolean;
  readonly directory?: Directory;
  /** Overrides every other. */
  readonly namespace: string;
  /** For an object that has none. */
  readonly defaultNamespace: string;
  readonly decrypts: boolean;
  readonly substitutes: boolean;
}

/** One of the ways on which a file reaches the cluster. */
export interface Way {
  /** An empty one leaves an object where it says. */
  readonly namespace: string;
  /** Undefined if nothing among the files says what applies it. */
  readonly applier?: Applier;
  /** The kustomization whose build has it. Undefined if it is applied as a plain file, or in a component that the applier adds. */
  readonly root?: KustomizeFolder;
}

/** What happens to a file on all its ways. */
export interface Route {
  readonly ways: readonly Way[];
  /** Of the ways, each once. */
  readonly namespaces: readonly string[];
  readonly appliers: readonly Applier[];
  /** The kustomizations that change it in a build of kustomize. */
  readonly overlays: readonly KustomizeFolder[];
  /** Those that change it only because an applier puts a component and a folder together. */
  readonly overlaysOnApply: readonly KustomizeFolder[];
}

export type Changer = KustomizeFolder | Applier;

/** All that may change a file's objects. */
export function changersOn({ overlays, overlaysOnApply, appliers }: Route): Changer[] {
  return [...overlays, ...overlaysOnApply, ...appliers];
}

export const renames = ({ affixes }: OverlayChanges): boolean => affixes !== '';

/** `db-password` */
const PLAIN_NAME = /^[\w-]*$/;

/** Compiling takes far longer than matching, and each target meets many objects. */
const compiled = new Map<string, Matcher>();

function matches(pattern: string, text: string): boolean {
  if (PLAIN_NAME.test(pattern)) return pattern === '' || pattern === text;
  return remembered(compiled, pattern, () => goPattern(`^(?:${pattern})$`))(text);
}

/** kustomize takes a target's kind and name for patterns. `isRenamed`: it may know the object with a prefix or a suffix. */
export function mayBeAbout(target: KindAndName, { kind, name }: KindAndName, isRenamed = false): boolean {
  if (!matches(target.kind, kind)) return false;
  return matches(target.name, name) || (isRenamed && (target.name.includes(name) || !PLAIN_NAME.test(target.name)));
}

/** Whether a patch or a replacement on a route may be about an object. */
export function mayPatch(route: Route, kind: string, name: string, labels?: Metadata['labels']): boolean {
  const all = changersOn(route);
  const mayHave = (label: string): boolean =>
    !labels || labels.has(label) || all.some(({ adds }) => adds.includes(label));
  const isAbout = (target: PatchTarget): boolean => mayBeAbout(target, { kind, name }) && target.labels.every(mayHave);
  return all.some(({ targets }) => targets.some(isAbout));
}
