import { and, not, slot } from '../cel/expression.ts';
import { CHANGES_DATA, HAS_DATA } from '../cel/request.ts';
import type { Author } from '../inventory/authors.ts';
import { originFrom } from '../inventory/origin.ts';
import { anyOfThese, describeGap } from '../inventory/requirement-wording.ts';
import {
  faultsOfProducer,
  isFault,
  type OriginDoubt,
  type OriginFault,
  originGapsOf,
  originsExcluding,
  type Requirement,
} from '../inventory/requirements.ts';
import { IS_HELM_RELEASE } from '../kinds/secret.ts';
import { anyOf } from '../text/pattern.ts';
import type { Flow } from '../tools/tool.ts';
import { WITHHELD } from '../values/names.ts';
import { namedKeys } from '../values/naming.ts';
import { isComposed, withoutPlaceholders } from '../values/placeholder.ts';
import { GITOPS_SELECTORS, writerOf } from './gitops-writer.ts';
import { aboutKeys, admissionRule, type AdmissionViolation } from './rule.ts';

const DELIVER = 'Deliver it that way, or add an allowlist entry.';

const WRITERS: Record<Exclude<Author['type'], 'gitops'>, string> = { manual: 'a person or a script', helm: 'Helm' };

/** The origins of the requirement that refuses an author. Undefined if none does. */
function refusing(author: Author | undefined, requirements: readonly Requirement[]): readonly string[] | undefined {
  return author && author.keys.length > 0 ? originsExcluding(author.type, requirements) : undefined;
}

function writtenBy(writer: string, author: Author, requirements: readonly Requirement[]): AdmissionViolation[] {
  const allowed = refusing(author, requirements);
  if (!allowed) return [];
  return aboutKeys(author.keys, (keys) => ({
    cause: `${writer} writes ${namedKeys(keys)}, and in this namespace the origin must be ${anyOfThese(allowed)}.`,
    fix: 'Change the value at that origin, or have it make the Secret. For an emergency, ask for an allowlist entry.',
    brief: 'is not from a required origin',
  }));
}

/** No write is refused for these. */
function aboutGap(gap: OriginFault | OriginDoubt): AdmissionViolation {
  const common = { variant: gap.type, keys: 'keys' in gap ? gap.keys : undefined, offlineOnly: true, brief: '' };
  if (isFault(gap)) return { ...common, cause: `${describeGap(gap)}.`, fix: DELIVER };
  return {
    ...common,
    cause: `its origin is not proved: ${describeGap(gap)}.`,
    fix: 'Have its tool write new values, or add an allowlist entry.',
    atMost: 'warn',
  };
}

const STORE_FILLED_IN: AdmissionViolation = {
  variant: 'store filled in',
  cause: 'its store is not proved: the name is filled in later.',
  fix: 'Spell the name out, or see what it became with "secretgate audit".',
  atMost: 'warn',
  offlineOnly: true,
  brief: '',
};

/** Whether all that is wrong is a variable in a store's name, for which some value would meet the requirement. */
function mayBeFilledInRight(fault: OriginFault, flows: readonly Flow[]): boolean {
  if (fault.type !== 'store' || !fault.sources.every((source) => source.endsWith(WITHHELD))) return false;
  const patterns = flows.flatMap(({ store }) =>
    store && isComposed(store.name) ? `${store.kind}/${withoutPlaceholders(store.name).replaceAll('${X}', '*')}` : [],
  );
  const mayMeet = (pattern: string): boolean => fault.allowed.some(anyOf([pattern])) || anyOf(fault.allowed)(pattern);
  return patterns.length > 0 && patterns.every(mayMeet);
}

const IS_REQUIRED = and(
  slot('requiresOrigins'),
  `request.namespace.matches(${slot('requiringNamespaces')})`,
  not(IS_HELM_RELEASE),
);

export const requiredOrigin = admissionRule({
  id: 'required-origin',
  defaultAction: 'deny',
  ignoresLabels: true,
  places: ['admission', 'check', 'audit'],
  takes: ['write', 'generator', 'inventoried', 'external-secret', 'sealed-secret', 'certificate', 'tool'],
  selectors: GITOPS_SELECTORS,
  summary: 'a Secret does not come from an origin or a store that a requirement of the policy names',
  explanation: `It is quiet in a namespace for which "requirements" names no origins. Where it does, the webhook refuses a
person, a script with kubectl or Helm, or a GitOps source that gives a Secret a value, also a Secret that a tool made.
It never refuses a controller, a Helm release record, an empty stub, the removal of a key or a change of metadata, and
nothing while no replica is up. "secretgate audit" reports the rest: what controllers wrote, and ExternalSecrets that
read another store. "secretgate check" reports the manifests that would lead to either.

Put the value where the requirement says, and let that tool make the Secret. To give an on-call group its way through,
add an allowlist entry with "groups". Each use of it is logged and gets an Event.`,
  // The API server cannot tell a controller from a script, so the webhook is asked about both.
  filter: { writes: and(CHANGES_DATA, IS_REQUIRED), creates: and(HAS_DATA, IS_REQUIRED) },
  example: { applied: { data: { password: 'eA==' } } },
  check(subject, requirements) {
    if (requirements.length === 0) return [];
    switch (subject.type) {
      case 'write': {
        const { author } = subject;
        if (!author) return [];
        return writtenBy(author.type === 'gitops' ? writerOf(subject) : WRITERS[author.type], author, requirements);
      }
      case 'generator': {
        const keys = subject.values.flatMap(([key, value]) => (value.length > 0 ? key : []));
        return writtenBy('the generator', { type: 'gitops', keys }, requirements);
      }
      case 'inventoried':
        if (subject.place === 'check' || refusing(subject.secret.author, requirements)) return [];
        return originGapsOf(subject.secret, subject.inventory, requirements).map(aboutGap);
      default: {
        // An audit reports the Secret instead.
        const made = subject.references.filter(({ how }) => how === 'produces');
        if (subject.place === 'audit' || made.length === 0) return [];
        const origin = originFrom(subject.kind, subject.metadata.name);
        const { sources, flows = [] } = subject.facts;
        return faultsOfProducer(origin, sources, requirements)
          .map((fault) => (mayBeFilledInRight(fault, flows) ? STORE_FILLED_IN : aboutGap(fault)))
          .flatMap((violation) => made.map(({ name }) => ({ ...violation, madeSecret: name })));
      }
    }
  },
});
