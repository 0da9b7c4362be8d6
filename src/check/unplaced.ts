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
  { file, definedIn = file, origin }: Whereabouts,
  asBuilt: readonly ObjectSubject[],
  scope: Scope,
): boolean {
  // Helm puts this in for the release's namespace if it is given none.
  if (origin === 'rendered' && scope.namespace === undefined && asBuilt[0]?.metadata.namespace === 'default')
    return true;
  if (asBuilt.some(({ metadata }) => isComposed(metadata.namespace))) return true;
  // Argo CD's destination stands beside the unknown namespace, and settles it unless something else applies the file too.
  return asBuilt.every(isUnknown) || (asBuilt.some(isUnknown) && (scope.mayBeAppliedElsewhere?.(definedIn) ?? false));
}

function breaksIn(namespace: string, subject: ObjectSubject, policy: Policy): boolean {
  const findings = judge(movedTo(namespace, subject), policy, [requiredOrigin]);
  return findings.some(({ allowlisted }) => allowlisted === undefined);
}

/** Lists an object that overlays move out of a namespace in which it would break a requirement, if its base may be applied too. */
export function noteOnBase(
  { file, definedIn = file, origin }: Whereabouts,
  written: ObjectSubject,
  asBuilt: readonly ObjectSubject[],
  { policy, mayStopIn }: Scope,
): Unchecked | undefined {
  if (origin !== 'as written' || written.kind.scope !== 'Namespaced') return undefined;
  const isLeft = (namespace: string): boolean =>
    namespace !== '' && asBuilt.every(({ metadata }) => metadata.namespace !== namespace);
  const onTheWay = (mayStopIn?.(definedIn) ?? []).map((namespace) => namespace || written.metadata.namespace);
  const breaking = onTheWay.filter(isLeft).find((namespace) => breaksIn(namespace, written, policy));
  if (breaking === undefined) return undefined;
  const message = `its ${written.kind.name} would break a requirement in ${printable(breaking)}; an overlay moves it from there, but the files do not say that only the overlay is applied, so rely on "secretgate audit"`;
  return { file, message, reason: 'no namespace' };
}

/** Lists an object that may end anywhere, if there is a namespace in which it would break a requirement. */
export function noteOnUnplaced(file: string, subject: ObjectSubject, policy: Policy): Unchecked | undefined {
  const breaking = policy.requiringPatterns.find((namespace) => breaksIn(namespace, subject, policy));
  if (breaking === undefined) return undefined;
  const message = `it is not known in which namespace its ${subject.kind.name} ends, and in ${printable(breaking)} that would break a requirement; check its folder with --namespace, or rely on "secretgate audit"`;
  return { file, message, reason: 'no namespace' };
}

export function movedTo<Moved extends ObjectSubject>(namespace: string, subject: Moved): Moved {
  return { ...subject, metadata: { ...subject.metadata, namespace } };
}
