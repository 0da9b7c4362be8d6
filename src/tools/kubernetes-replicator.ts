// kubernetes-replicator fills a stub that names its source, or pushes a source into namespaces under the same name.

import type { Metadata } from '../kinds/metadata.ts';
import type { Matcher } from '../text/pattern.ts';
import { objectNamed, isGoTrue, anyGoPattern } from './annotation-syntax.ts';
import type { Marks, Tool } from './tool.ts';

const PREFIX = 'replicator.v1.mittwald.de';

const oneOf =
  (one: Matcher, other: Matcher): Matcher =>
  (text) =>
    one(text) || other(text);

function readMarks({ namespace, annotations }: Metadata): Marks {
  const text = (name: string): string | undefined => annotations.get(`${PREFIX}/${name}`);
  const copyOf = objectNamed(text('replicate-from'), namespace);
  const isPulled = isGoTrue(text('replication-allowed'));
  // Where `replicate-to-matching` pushes is not sure, since the labels of namespaces are not read.
  const isPushed = text('replicate-to') !== undefined || text('replicate-to-matching') !== undefined;
  const pushesTo = anyGoPattern(text('replicate-to'));
  const pulledFrom = anyGoPattern(isPulled ? text('replication-allowed-namespaces') : '');
  return {
    copyOf,
    isPushedCopy: (!copyOf && text('replicated-from-version') !== undefined) || undefined,
    allowsCopyIn: isPulled || isPushed ? oneOf(pulledFrom, pushesTo) : undefined,
    pushesTo: isPushed ? pushesTo : undefined,
  };
}

export const KUBERNETES_REPLICATOR = { kinds: [], marksOf: readMarks } as const satisfies Tool;
