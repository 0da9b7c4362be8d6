// A requirement goes by namespace, and the files do not always say in which one an object ends.

import { judge } from '../policy/judge.ts';
import type { Policy } from '../policy/policy.ts';
import { requiredOrigin } from '../rules/required-origin.ts';
import type { ObjectSubject } from '../rules/subject.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { printable } from '../text/words.ts';

/** Lists an object without a known namespace, if there is one in which it would break a requirement. */
export function unplacedIn(file: string, asBuilt: readonly ObjectSubject[], policy: Policy): Unchecked[] {
  const subject = asBuilt.find(({ kind, metadata }) => kind.scope === 'Namespaced' && metadata.namespace === '');
  if (!subject || subject.type === 'settings') return [];
  const breaking = policy.requiringPatterns.find((namespace) =>
    judge(movedTo(namespace, subject), policy, [requiredOrigin]).some(({ allowlisted }) => allowlisted === undefined),
  );
  if (breaking === undefined) return [];
  const message = `nothing here says in which namespace its ${subject.kind.name} ends, and in ${printable(breaking)} that would break a requirement; pass --namespace, or rely on "secretgate audit"`;
  return [{ file, message, reason: 'no namespace' }];
}

export function movedTo<Moved extends ObjectSubject>(namespace: string, subject: Moved): Moved {
  return { ...subject, metadata: { ...subject.metadata, namespace } };
}
