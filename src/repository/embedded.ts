import { LAST_APPLIED } from '../kinds/last-applied.ts';
import { TOKEN_TYPE } from '../kinds/secret.ts';
import type { Setting } from '../kinds/settings.ts';
import { type Fields, fieldsAt, isFields } from '../text/fields.ts';
import { documentsInText, inside, type Located } from './located.ts';
import { meansSecret } from './objects.ts';

const MAX_TEXT_DEPTH = 3;
const MENTIONS_SECRET = /\bkind\\?["']?\s*:\s*\\?["']?Secret\\?\b/;

/** A Secret, or the part of one, that stands inside something else. */
export interface EmbeddedSecret extends Located<Fields> {
  /** It is the record of an earlier apply, and will not be applied itself. */
  readonly isCopy?: boolean;
}

const holdsValues = ({ data, stringData }: Fields): boolean => isFields(data) || isFields(stringData);

/** As opposed to a reference to one, which has a kind and a name too. */
export function isEmbeddedSecret(fields: Fields): boolean {
  return fields.kind === 'Secret' && meansSecret(fields) && (holdsValues(fields) || fields.type === TOKEN_TYPE);
}

/** Whatever holds a Secret may have its own syntax in any field, so only what is well-formed is kept. */
export function salvaged({ metadata, type, immutable, data, stringData, name, namespace }: Fields): Fields {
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

function secretAt(located: Located<Fields>): EmbeddedSecret {
  const { value } = located;
  const body = fieldsAt(value, 'data');
  // A Kyverno `generate` rule keeps the object's body under `data`.
  return holdsValues(body)
    ? inside(located, ['data'], salvaged({ ...value, ...body }))
    : { ...located, value: salvaged(value) };
}

/** The Secret values that a patch of either kind sets. `target` is what the kustomization says it is for. */
export function* secretsInPatch(patch: Located, target: Fields): Generator<EmbeddedSecret> {
  const { value } = patch;
  const metadata = { name: target.name, namespace: target.namespace };
  if (isFields(value) && value.kind === undefined) yield { ...patch, value: salvaged({ metadata, ...value }) };
  for (const [index, operation] of Array.isArray(value) ? value.entries() : []) {
    const { op, path, value: given } = fieldsAt(operation);
    const [, section, key] = /^\/?(data|stringData)(?:\/(.+))?$/.exec(String(path)) ?? [];
    if (section === undefined || (op !== 'add' && op !== 'replace')) continue;
    const values = key === undefined ? given : { [key.replaceAll('~1', '/').replaceAll('~0', '~')]: given };
    yield {
      ...patch,
      value: salvaged({ metadata, [section]: values }),
      lineOf: (inner) => patch.lineOf([index, 'value', ...inner.slice(1)]),
    };
  }
}

/** Every Secret below a value, as an object or as text, at any depth. */
export function secretsIn(located: Located, depth = 0): EmbeddedSecret[] {
  const found: EmbeddedSecret[] = [];
  const path: PropertyKey[] = [];
  function inText(text: string, target: Fields): void {
    const isPatch = path.at(-1) === 'patch' && target.kind === 'Secret';
    if (depth === MAX_TEXT_DEPTH || !(isPatch || MENTIONS_SECRET.test(text))) return;
    const isCopy = path.at(-1) === LAST_APPLIED;
    for (const document of documentsInText(located, [...path], text)) {
      for (const secret of [...secretsIn(document, depth + 1), ...(isPatch ? secretsInPatch(document, target) : [])])
        found.push({ isCopy, ...secret });
    }
  }
  function visit(value: unknown, parent: unknown): void {
    if (typeof value === 'string') inText(value, fieldsAt(parent, 'target'));
    if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return;
    if (isFields(value) && isEmbeddedSecret(value) && (depth > 0 || path.length > 0))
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

/** Text that holds Secrets is judged as those. */
export const holdsSecretText = ({ value }: Setting): boolean =>
  MENTIONS_SECRET.test(value) && /\b(?:stringData|data)\b/.test(value);
