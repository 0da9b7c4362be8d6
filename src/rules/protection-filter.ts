import { and, type Cel, choose, not, or, slot } from '../cel/expression.ts';
import {
  dataOf,
  hasEntry,
  IS_DELETION,
  IS_NAMESPACE,
  IS_UPDATE,
  lacksValue,
  MAX_KEYS_IN_LOOP,
  type Side,
} from '../cel/request.ts';
import {
  HAS_PROTECTED_LABEL,
  IS_SEALING_KEY,
  PROTECTED_LABEL,
  SEALING_KEY_LABEL,
  SEALING_KEY_NAME,
  storedNameMatches,
} from '../kinds/protection.ts';
import { IS_NAMESPACE_CONTROLLER, CREATED_BY_LABEL } from '../tools/controllers.ts';
import type { RuleFilter } from './rule.ts';

const LIFT = `remove its label ${PROTECTED_LABEL} or ${SEALING_KEY_LABEL}, or take it out of protectedSecrets`;
const LIFT_NAMED = `one named ${SEALING_KEY_NAME} needs the label ${PROTECTED_LABEL}=false`;
const ON_PURPOSE = `To do so on purpose, first ${LIFT}; ${LIFT_NAMED}.`;

const isProtected = (listed: Cel): Cel => or(HAS_PROTECTED_LABEL, IS_SEALING_KEY, listed);
const hasFewKeys = (side: Side): Cel => `size(${dataOf(side)}) <= ${MAX_KEYS_IN_LOOP}`;
const loses = (key: Cel): Cel => and(not(lacksValue('oldObject', key)), lacksValue('object', key));

const CHANGES_VALUES = `${dataOf('object')} != ${dataOf('oldObject')}`;
const CHANGES_LABELS = 'object.metadata.?labels.orValue({}) != oldObject.metadata.?labels.orValue({})';
const MAY_LOSE_A_KEY = or(not(hasFewKeys('oldObject')), `${dataOf('oldObject')}.exists(key, ${loses('key')})`);

const EMPTIES = and(
  hasFewKeys('object'),
  `${dataOf('object')}.all(key, ${lacksValue('object', 'key')})`,
  `${dataOf('oldObject')}.exists(key, ${not(lacksValue('oldObject', 'key'))})`,
);

const DELETES = and(IS_DELETION, '!has(oldObject.metadata.deletionTimestamp)');
const DELETES_SECRET = and(DELETES, not(IS_NAMESPACE), not(IS_NAMESPACE_CONTROLLER));
const UPDATES = and(not(IS_DELETION), CHANGES_VALUES);

// The filter's list is widened if it is very long. The deletion policy has room for the exact one.
const MAY_BE_PROTECTED = isProtected(storedNameMatches(slot('protectedSecrets')));
const IS_PROTECTED = isProtected(`${slot('listed')}.exists(listed, listed)`);

export const PROTECTION_FILTER: RuleFilter = {
  writes: and(
    IS_UPDATE,
    or(CHANGES_VALUES, CHANGES_LABELS),
    MAY_BE_PROTECTED,
    or(CHANGES_LABELS, IS_SEALING_KEY, MAY_LOSE_A_KEY),
  ),
  deletions: choose(IS_NAMESPACE, HAS_PROTECTED_LABEL, MAY_BE_PROTECTED),
  refusals: [
    {
      when: and(DELETES, IS_NAMESPACE, HAS_PROTECTED_LABEL),
      message: `This Namespace may not be deleted. To do so on purpose, first remove its label ${PROTECTED_LABEL}.`,
    },
    {
      when: and(DELETES_SECRET, hasEntry('oldObject', 'labels', CREATED_BY_LABEL), IS_PROTECTED),
      message: `This Secret is protected and may not be deleted. If External Secrets is deleting it, its ExternalSecret is waiting: to keep the Secret and let that go on, remove its owner reference and its label ${CREATED_BY_LABEL}. To let it go, ${LIFT}.`,
    },
    {
      when: and(DELETES_SECRET, IS_PROTECTED),
      message: `This Secret is protected and may not be deleted. ${ON_PURPOSE}`,
    },
    {
      when: and(UPDATES, IS_SEALING_KEY, loses('"tls.key"')),
      message: `This Secret is a Sealed Secrets sealing key and may not lose tls.key. ${ON_PURPOSE}`,
    },
    {
      when: and(UPDATES, IS_PROTECTED, EMPTIES),
      message: `This Secret is protected and may not be emptied. ${ON_PURPOSE}`,
    },
  ],
};
