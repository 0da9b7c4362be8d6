import { and, type Cel, constant, or } from './expression.ts';

/** The object as it would be stored, and as it is stored. A create has no old one, and a deletion no new one. */
export type Side = 'object' | 'oldObject';

export const IS_CREATE: Cel = 'oldObject == null';
export const IS_UPDATE: Cel = 'oldObject != null';
export const USERNAME: Cel = 'request.userInfo.?username.orValue("")';
export const GROUPS: Cel = 'request.userInfo.?groups.orValue([])';
export const FIELD_MANAGER: Cel = 'dyn(request.options).?fieldManager.orValue("")';
export const HAS_DATA: Cel = 'has(object.data)';

/** Whole maps are compared: a loop over many keys takes seconds. */
export const CHANGES_DATA: Cel = and(HAS_DATA, or(IS_CREATE, '!has(oldObject.data)', 'object.data != oldObject.data'));

/** Past this many keys a loop is too slow, and the webhook has to look instead. */
export const MAX_KEYS_IN_LOOP = 1000;

const optional = (side: Side, map: 'labels' | 'annotations', key: string): Cel =>
  `${side}.metadata.?${map}[?${constant(key)}]`;

export const hasEntry: typeof optional = (side, map, key) => `${optional(side, map, key)}.hasValue()`;

/** A label or an annotation; empty if it is absent. */
export const entryText: typeof optional = (side, map, key) => `${optional(side, map, key)}.orValue("")`;

export const isImmutable = (side: Side): Cel => `${side}.?immutable.orValue(false)`;
