// What a requirement asks of an object in a file, in a namespace in which that may end.

import { originsExcluding } from '../inventory/requirements.ts';
import type { Finding } from '../policy/finding.ts';
import { judge } from '../policy/judge.ts';
import type { Policy } from '../policy/policy.ts';
import { requiredOrigin } from '../rules/required-origin.ts';
import type { ObjectSubject } from '../rules/subject.ts';
import { isComposed } from '../values/placeholder.ts';

/** What a patch, or a chart's other values, could give an object so that it breaks a requirement. */
export type Stake = 'another store' | 'values';

export const isAboutOrigin = ({ rule }: Finding): boolean => rule === requiredOrigin.id;

export const isAboutStore = (finding: Finding): boolean =>
  isAboutOrigin(finding) && Boolean(finding.variant?.startsWith('store'));

export const isStandingDenial = ({ action, allowlisted }: Finding): boolean =>
  action === 'deny' && allowlisted === undefined;

export const mayBeRequiring = (namespace: string, policy: Policy): boolean =>
  namespace === '' || isComposed(namespace) || policy.requirementsIn(namespace).length > 0;

export function movedTo<Moved extends ObjectSubject>(namespace: string, subject: Moved): Moved {
  return { ...subject, metadata: { ...subject.metadata, namespace } };
}

export function breaksIn(namespace: string, subject: ObjectSubject, policy: Policy): boolean {
  const findings = judge(movedTo(namespace, subject), policy, [requiredOrigin]);
  return findings.some(({ allowlisted }) => allowlisted === undefined);
}

export function stakeIn(namespaces: readonly string[], subject: ObjectSubject, policy: Policy): Stake | undefined {
  const { sources, offspring } = 'facts' in subject ? subject.facts : {};
  const requirements = (offspring ? policy.requiringPatterns : namespaces).flatMap((one) => policy.requirementsIn(one));
  // An ExternalSecret without keys has no sources yet, and a patch may give it some.
  if ((offspring ?? sources) && requirements.some(({ stores }) => stores)) return 'another store';
  const isEmpty = subject.type === 'write' && subject.author?.keys.length === 0;
  return isEmpty && originsExcluding('gitops', requirements) ? 'values' : undefined;
}
