// A requirement goes by namespace, and the files do not always say in which one an object ends.

import { judge } from '../policy/judge.ts';
import type { Policy } from '../policy/policy.ts';
import { requiredOrigin } from '../rules/required-origin.ts';
import type { ObjectSubject } from '../rules/subject.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { printable } from '../text/words.ts';
import { isComposed } from '../values/placeholder.ts';
import type { Whereabouts } from './placing.ts';
import type { Scope } from './subjects.ts';

const isUnknown = ({ kind, metadata: { namespace } }: ObjectSubject): boolean =>
  kind.scope === 'Namespaced' && (namespace === '' || isComposed(namespace));

/** Whether an object may end in any namespace. `asBuilt`: the object in each that the files lead it to. */
export function mayEndAnywhere(
  { file, origin }: Whereabouts,
  asBuilt: readonly ObjectSubject[],
  scope: Scope,
): boolean {
  // Helm puts this in for the release's namespace if it is given none.
  if (origin === 'rendered' && scope.namespace === undefined && asBuilt[0]?.metadata.namespace === 'default')
    return true;
  if (asBuilt.some(({ metadata }) => isComposed(metadata.namespace))) return true;
  // Beside a known way, one more as a rule comes from a folder that is applied only for the Kustomizations in it.
  return asBuilt.every(isUnknown) || (asBuilt.some(isUnknown) && (scope.mayBeAppliedElsewhere?.(file) ?? false));
}

/** Lists such an object, if there is a namespace in which it would break a requirement. */
export function noteOnUnplaced(file: string, subject: ObjectSubject, policy: Policy): Unchecked | undefined {
  const breaking = policy.requiringPatterns.find((namespace) =>
    judge(movedTo(namespace, subject), policy, [requiredOrigin]).some(({ allowlisted }) => allowlisted === undefined),
  );
  if (breaking === undefined) return undefined;
  const message = `it is not known in which namespace its ${subject.kind.name} ends, and in ${printable(breaking)} that would break a requirement; check its folder with --namespace, or rely on "secretgate audit"`;
  return { file, message, reason: 'no namespace' };
}

export function movedTo<Moved extends ObjectSubject>(namespace: string, subject: Moved): Moved {
  return { ...subject, metadata: { ...subject.metadata, namespace } };
}
