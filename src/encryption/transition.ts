import { type Path, printable } from '../text/words.ts';
import { showableName, titleOfKey } from '../values/encryption-key.ts';
import { named } from '../values/naming.ts';
import { effectiveChain, type EncryptionConfiguration, type Method } from './configuration.ts';
import { advice, error, type FileFinding } from './file-finding.ts';

const sameName = (one: Method, other: Method): boolean => one.provider === other.provider && one.name === other.name;

/** A stored value names its key, so both the name and the bytes have to match. */
function reads(chain: readonly Method[], method: Method): boolean {
  return chain.some((other) => sameName(other, method) && (!method.key || other.key?.equals(method.key)));
}

/** Something that one of two files could not read. */
type Conflict = { readonly method: Method; readonly path: Path } & (
  | { readonly type: 'changed' | 'dropped' | 'removed' | 'not distributed' }
  | { readonly type: 'renamed'; readonly renamedTo: Method }
  | { readonly type: 'peer cannot read' | 'cannot read peer'; readonly peerFile: string }
);

/** Conflicts of several resources are reported as one if they differ only in their place. */
function idOfConflict(conflict: Conflict): string {
  const methods = conflict.type === 'renamed' ? [conflict.method, conflict.renamedTo] : [conflict.method];
  return JSON.stringify([conflict.type, ...methods.map(({ provider, name }) => [provider, showableName(name)])]);
}

function wordingOf(conflict: Conflict): { rule: string; text: string } {
  const title = titleOfKey(conflict.method);
  switch (conflict.type) {
    case 'changed':
      return {
        rule: 'key-changed',
        text: `${title} has new bytes, so what it wrote cannot be read; restore them, and give the new key a new name`,
      };
    case 'renamed':
      return {
        rule: 'key-renamed',
        text: `${title} was writing and is now ${titleOfKey(conflict.renamedTo)}, so what it wrote cannot be read; restore its name`,
      };
    case 'dropped':
      return {
        rule: 'key-dropped',
        text: `${title} was writing and is gone, so what it wrote cannot be read; keep it until all is rewritten`,
      };
    case 'removed':
      return {
        rule: 'key-removed',
        text: `${title} is gone; first make sure that "encryption status --config" passes, and keep any key for old backups`,
      };
    case 'not distributed':
      return {
        rule: 'key-not-distributed',
        text: `${title} writes before it was distributed, so an API server on the previous file cannot read that; first add it in second place everywhere`,
      };
    case 'peer cannot read':
      return {
        rule: 'peer-mismatch',
        text: `${printable(conflict.peerFile)} cannot read what this file writes with ${title}; give it that key, under that name`,
      };
    case 'cannot read peer':
      return {
        rule: 'peer-mismatch',
        text: `this file cannot read what ${printable(conflict.peerFile)} writes with ${title}; add that key, under that name`,
      };
  }
}

function findingOf(conflict: Conflict, resources: readonly string[]): FileFinding {
  const { rule, text } = wordingOf(conflict);
  const message = `${text} (${named('resource', resources)})`;
  return conflict.type === 'removed' ? advice(rule, conflict.path, message) : error(rule, conflict.path, message);
}

/** Compares the two chains of each resource that either file names: a lost ConfigMap is lost too. */
function forEachResource(
  ours: EncryptionConfiguration,
  theirs: EncryptionConfiguration,
  compare: (ours: Method[], theirs: Method[]) => Conflict[],
): FileFinding[] {
  const listed = [...ours.resources, ...theirs.resources].flatMap((entry) => entry.resources);
  const merged = new Map<string, { conflict: Conflict; resources: string[] }>();
  for (const resource of new Set(['secrets', ...listed])) {
    for (const conflict of compare(effectiveChain(ours, resource), effectiveChain(theirs, resource))) {
      const identity = idOfConflict(conflict);
      const earlier = merged.get(identity)?.resources ?? [];
      merged.set(identity, { conflict, resources: [...earlier, resource] });
    }
  }
  return [...merged.values()].map(({ conflict, resources }) => findingOf(conflict, resources));
}

/** What has become of a method of the previous file that the next one cannot read. */
function lossOf(method: Method, wasWriting: boolean, next: readonly Method[]): Conflict {
  const namesake = next.find((other) => sameName(other, method));
  if (namesake) return { type: 'changed', method, path: namesake.path };
  const renamedTo = next.find(({ key }) => key && method.key?.equals(key));
  if (wasWriting && renamedTo) return { type: 'renamed', method, renamedTo, path: renamedTo.path };
  return { type: wasWriting ? 'dropped' : 'removed', method, path: next[0]?.path ?? [] };
}

/** What going from one file to the next would make unreadable. */
export function stepFindings(next: EncryptionConfiguration, previous: EncryptionConfiguration): FileFinding[] {
  return forEachResource(next, previous, (ours, old) => {
    const conflicts = old.flatMap((method, index) => (reads(ours, method) ? [] : [lossOf(method, index === 0, ours)]));
    const [writer] = ours;
    if (writer && !reads(old, writer)) conflicts.push({ type: 'not distributed', method: writer, path: writer.path });
    return conflicts;
  });
}

/** Whether two API servers could read each other's writes. */
export function peerFindings(
  configuration: EncryptionConfiguration,
  peer: EncryptionConfiguration,
  peerFile: string,
): FileFinding[] {
  return forEachResource(configuration, peer, (ours, theirs) => {
    const [ourWriter] = ours;
    const [theirWriter] = theirs;
    if (!ourWriter || !theirWriter) return [];
    const { path } = ourWriter;
    const conflicts: Conflict[] = [];
    if (!reads(theirs, ourWriter)) conflicts.push({ type: 'peer cannot read', method: ourWriter, path, peerFile });
    if (!reads(ours, theirWriter)) conflicts.push({ type: 'cannot read peer', method: theirWriter, path, peerFile });
    return conflicts;
  });
}
