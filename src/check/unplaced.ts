// A requirement goes by namespace, and the files do not always say in which one an object ends.

import type { Policy } from '../policy/policy.ts';
import type { ObjectSubject } from '../rules/subject.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { printable } from '../text/words.ts';
import { isComposed } from '../values/placeholder.ts';
import type { Whereabouts } from './placing.ts';
import { breaksIn } from './stakes.ts';
import type { Scope } from './subjects.ts';

export const isOfChart = ({ origin, definedIn }: Whereabouts): boolean =>
  origin === 'rendered' && definedIn === undefined;

/** Whether an object may end in any namespace. `namespaces`: those that the files lead it to. */
export function mayEndAnywhere(
  at: Whereabouts,
  { kind }: ObjectSubject,
  namespaces: readonly string[],
  scope: Scope,
): boolean {
  if (kind.scope !== 'Namespaced') return false;
  // Any other than the one that was asked for may come from the chart's default values.
  if (isOfChart(at)) return namespaces.some((namespace) => namespace !== scope.namespace);
  if (namespaces.some(isComposed) || namespaces.every((namespace) => namespace === '')) return true;
  // Argo CD's destination stands beside the unknown namespace, and settles it unless something else applies the file too.
  const ways = namespaces.includes('') ? (scope.waysOf?.(at.definedIn ?? at.file) ?? []) : [];
  return ways.some(({ applier, namespace }) => !applier && namespace === '');
}

/** Lists an object that may end anywhere, if there is a namespace in which it would break a requirement. */
export function noteOnUnplaced(file: string, subject: ObjectSubject, policy: Policy): Unchecked | undefined {
  const breaking = policy.requiringPatterns.find((namespace) => breaksIn(namespace, subject, policy));
  if (breaking === undefined) return undefined;
  const message = `it is not known in which namespace its ${subject.kind.name} ends, and in ${printable(breaking)} that would break a requirement; check its folder with --namespace, or rely on "secretgate audit"`;
  return { file, message, reason: 'no namespace' };
}
