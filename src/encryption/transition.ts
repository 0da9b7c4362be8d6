import { printable } from '../text/words.ts';
import { named } from '../values/naming.ts';
import { effectiveChain, type EncryptionConfiguration, type Method } from './configuration.ts';
import { advice, error, type FileFinding, titleOf } from './file-finding.ts';

const sameName = (one: Method, other: Method): boolean => one.provider === other.provider && one.name === other.name;

/** A stored value names its key, so both the name and the bytes have to match. */
function reads(chain: readonly Method[], method: Method): boolean {
  return chain.some((other) => sameName(other, method) && (!method.key || other.key?.equals(method.key)));
}

/** Compares the two chains of each resource that either file names: a lost ConfigMap is lost too. */
function forEachResource(
  ours: EncryptionConfiguration,
  theirs: EncryptionConfiguration,
  compare: (ours: Method[], theirs: Method[]) => FileFinding[],
): FileFinding[] {
  const resources = new Set([
    'secrets',
    ...[ours, theirs].flatMap((configuration) => configuration.resources.flatMap((entry) => entry.resources)),
  ]);
  const merged = new Map<string, { finding: FileFinding; resources: string[] }>();
  for (const resource of resources) {
    for (const finding of compare(effectiveChain(ours, resource), effectiveChain(theirs, resource))) {
      merged.set(finding.message, {
        finding,
        resources: [...(merged.get(finding.message)?.resources ?? []), resource],
      });
    }
  }
  return [...merged.values()].map(({ finding, resources: names }) => ({
    ...finding,
    message: `${finding.message} (${named('resource', names)})`,
  }));
}

function lost(old: Method, wasWriting: boolean, next: readonly Method[]): FileFinding {
  const [title, at] = [titleOf(old), next[0]?.path ?? []];
  const namesake = next.find((method) => sameName(method, old));
  if (namesake)
    return error(
      'key-changed',
      namesake.path,
      `${title} has new bytes, so what it wrote cannot be read; restore them, and give the new key a new name`,
    );
  const renamed = next.find(({ key }) => key && old.key?.equals(key));
  if (wasWriting && renamed)
    return error(
      'key-renamed',
      renamed.path,
      `${title} was writing and is now ${titleOf(renamed)}, so what it wrote cannot be read; restore its name`,
    );
  if (wasWriting)
    return error(
      'key-dropped',
      at,
      `${title} was writing and is gone, so what it wrote cannot be read; keep it until all is rewritten`,
    );
  return advice(
    'key-removed',
    at,
    `${title} is gone; first make sure that "encryption status --config" passes, and keep any key for old backups`,
  );
}

/** What going from one file to the next would make unreadable. */
export function stepFindings(next: EncryptionConfiguration, previous: EncryptionConfiguration): FileFinding[] {
  return forEachResource(next, previous, (ours, old) => {
    const fileFindings = old.flatMap((method, index) => (reads(ours, method) ? [] : [lost(method, index === 0, ours)]));
    const [writer] = ours;
    if (!writer || reads(old, writer)) return fileFindings;
    const message = `${titleOf(writer)} writes before it was distributed, so an API server on the previous file cannot read that; first add it in second place everywhere`;
    return [...fileFindings, error('key-not-distributed', writer.path, message)];
  });
}

/** Whether two API servers could read each other's writes. */
export function peerFindings(
  configuration: EncryptionConfiguration,
  peer: EncryptionConfiguration,
  peerFile: string,
): FileFinding[] {
  const file = printable(peerFile);
  return forEachResource(configuration, peer, (ours, theirs) => {
    const [[mine], [other]] = [ours, theirs];
    if (!mine || !other) return [];
    const faults = [
      !reads(theirs, mine) &&
        `${file} cannot read what this file writes with ${titleOf(mine)}; give it that key, under that name`,
      !reads(ours, other) &&
        `this file cannot read what ${file} writes with ${titleOf(other)}; add that key, under that name`,
    ];
    return faults.flatMap((fault) => (fault ? [error('peer-mismatch', mine.path, fault)] : []));
  });
}
