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

const optionalEntry = (side: Side, map: 'labels' | 'annotations', key: string): Cel =>
  `${side}.metadata.?${map}[?${constant(key)}]`;

export const hasEntry: typeof optionalEntry = (side, map, key) => `${optionalEntry(side, map, key)}.hasValue()`;

/** A label or an annotation; empty if it is absent. */
export const entryText: typeof optionalEntry = (side, map, key) => `${optionalEntry(side, map, key)}.orValue("")`;

export const isImmutable = (side: Side): Cel => `${side}.?immutable.orValue(false)`;

export const IS_DELETION: Cel = 'object == null';
export const IS_NAMESPACE: Cel = 'request.resource.resource == "namespaces"';

/** A Namespace counts as being in itself. */
export const STORED_NAMESPACE: Cel = 'oldObject.metadata.?namespace.orValue(oldObject.metadata.name)';

/** A Secret's data. `dyn` keeps the type checker of an admission policy from trying it on a Namespace. */
export const dataOf = (side: Side): Cel => `dyn(${side}).?data.orValue({})`;

/** An empty value reaches CEL as null. */
export function lacksValue(side: Side, key: Cel): Cel {
  const value = `dyn(${side}).?data[?${key}].orValue(dyn(""))`;
  return or(`${value} == ""`, `${value} == null`);
}

/**
 * Finds the first match in an ordered list of namespaces, and gives "" if there is none. The chart writes the list as
 * one pattern whose choices end in "/" for yes and in "/!" for no, since a chain of `?:` would nest too deeply.
 */
export const firstMatch = (namespace: Cel, list: Cel): Cel => `(${namespace} + "/!").find(${list})`;
