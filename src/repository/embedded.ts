import { LAST_APPLIED, MARKER } from '../kinds/last-applied.ts';
import { TOKEN_TYPE } from '../kinds/secret.ts';
import type { Setting } from '../kinds/setting.ts';
import { type Fields, fieldsAt, isFields, textAt } from '../text/fields.ts';
import { TEMPLATED } from '../values/placeholder.ts';
import { inside, type Located, parseText } from './located.ts';
import { meansSecret } from './objects.ts';

/** How often YAML in a text may hold YAML in a text. */
const MAX_TEXT_DEPTH = 3;

/** `kind: Secret`, `\"kind\":\"Secret\"` */
const MENTIONS_SECRET = /\bkind\\?["']?\s*:\s*\\?["']?Secret\\?\b/;

/** `data`, `stringData` */
const MENTIONS_DATA = /\b(?:stringData|data)\b/;
/** The section and the key that an operation of a JSON patch sets: `/data`, `/stringData/password` */
const POINTER_TO_VALUES = /^\/?(data|stringData)(?:\/(.+))?$/;

/** A Secret, or the part of one, that stands inside something else. */
export interface EmbeddedSecret extends Located<Fields> {
  /** It is the record of an earlier apply, and will not be applied itself. */
  readonly isCopy?: boolean;
}

const holdsValues = ({ data, stringData }: Fields): boolean => isFields(data) || isFields(stringData);

/** Whether a mapping is a Secret, and not just a reference to one, which has a kind and a name too. */
export function isEmbeddedSecret(fields: Fields): boolean {
  return fields.kind === 'Secret' && meansSecret(fields) && (holdsValues(fields) || fields.type === TOKEN_TYPE);
}

/** The well-formed fields of a Secret. A template, or an object that holds a Secret, may have its own syntax in any field. */
export function wellFormedSecret({ metadata, type, immutable, data, stringData, name, namespace }: Fields): Fields {
  const scalars = (map: unknown): Fields =>
    Object.fromEntries(Object.entries(fieldsAt(map)).filter(([, value]) => typeof value !== 'object'));
  const textOf = (...choices: unknown[]): unknown => choices.find((choice) => typeof choice === 'string');
  const own = fieldsAt(metadata);
  return {
    kind: 'Secret',
    metadata: {
      name: textOf(own.name, name),
      generateName: textOf(own.generateName),
      namespace: textOf(own.namespace, namespace),
      annotations: scalars(own.annotations),
    },
    type: textOf(type),
    immutable: immutable === true,
    data: scalars(data),
    stringData: scalars(stringData),
  };
}

/** A template may set a key in `data` or else in `stringData`. With every branch taken, that would look like a mistake. */
export function withoutOtherBranch(secret: Fields): Fields {
  const without = (field: string, others: Fields): Fields =>
    Object.fromEntries(
      Object.entries(fieldsAt(secret, field)).filter(
        ([key, value]) => value !== TEMPLATED || !Object.hasOwn(others, key),
      ),
    );
  const data = without('data', fieldsAt(secret, 'stringData'));
  return { ...secret, data, stringData: without('stringData', data) };
}

function secretAt(located: Located<Fields>): EmbeddedSecret {
  const { value } = located;
  const body = fieldsAt(value, 'data');
  // A Kyverno `generate` rule keeps the object's body under `data`.
  return holdsValues(body)
    ? inside(located, ['data'], wellFormedSecret({ ...value, ...body }))
    : { ...located, value: wellFormedSecret(value) };
}

const unescapePointer = (step: string): string => step.replaceAll('~1', '/').replaceAll('~0', '~');

/** The Secret values that a strategic merge patch or a JSON patch sets. `target` is what the kustomization says it is for. */
export function* secretsInPatch(patch: Located, target: Fields): Generator<EmbeddedSecret> {
  const { value } = patch;
  const metadata = { name: target.name, namespace: target.namespace };
  if (isFields(value) && value.kind === undefined) yield { ...patch, value: wellFormedSecret({ metadata, ...value }) };
  if (!Array.isArray(value)) return;
  for (const [index, operation] of value.entries()) {
    const { op, path, value: given } = fieldsAt(operation);
    const [, section, key] = POINTER_TO_VALUES.exec(String(path)) ?? [];
    if (section === undefined || (op !== 'add' && op !== 'replace')) continue;
    const values = key === undefined ? given : { [unescapePointer(key)]: given };
    yield {
      ...patch,
      value: wellFormedSecret({ metadata, [section]: values }),
      lineOf: (inner) => patch.lineOf([index, 'value', ...inner.slice(1)]),
    };
  }
}

/** Every Secret below a value, as an object or as text, at any depth. */
export function secretsIn(located: Located, depth = 0): EmbeddedSecret[] {
  const found: EmbeddedSecret[] = [];
  const path: PropertyKey[] = [];
  function inText(text: string, parent: unknown): void {
    const isPatch = path.at(-1) === 'patch' && textAt(parent, 'target', 'kind') === 'Secret';
    if (depth === MAX_TEXT_DEPTH || !(isPatch || MENTIONS_SECRET.test(text))) return;
    const isCopy = path.at(-1) === LAST_APPLIED;
    for (const document of parseText(located, [...path], text).documents) {
      const patched = isPatch ? secretsInPatch(document, fieldsAt(parent, 'target')) : [];
      for (const secret of [...secretsIn(document, depth + 1), ...patched]) found.push({ isCopy, ...secret });
    }
  }
  function visit(value: unknown, parent: unknown): void {
    if (typeof value === 'string') inText(value, parent);
    if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return;
    const isOuterObject = depth === 0 && path.length === 0;
    if (!isOuterObject && isFields(value) && isEmbeddedSecret(value))
      found.push(secretAt(inside(located, [...path], value)));
    for (const [key, inner] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      path.push(key);
      visit(inner, value);
      path.pop();
    }
  }
  visit(located.value, undefined);
  return found;
}

/** Whether a setting's text may have a Secret in it, which `secretsIn` finds if the text is YAML. */
export const mentionsSecret = ({ value }: Setting): boolean => MENTIONS_SECRET.test(value) && MENTIONS_DATA.test(value);

/** A last-applied annotation repeats the values of the object that it is on. Only those that differ are worth a finding. */
export function withoutCopiedValues(secret: EmbeddedSecret, outer: unknown): EmbeddedSecret {
  if (!secret.isCopy) return secret;
  function differing(section: string): Fields {
    const own = fieldsAt(outer, section);
    const entries = Object.entries(fieldsAt(secret.value, section));
    return Object.fromEntries(entries.filter(([key, value]) => value !== own[key] && value !== MARKER));
  }
  const { metadata } = secret.value;
  return {
    ...secret,
    value: { kind: 'Secret', metadata, data: differing('data'), stringData: differing('stringData') },
  };
}
