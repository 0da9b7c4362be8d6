// Each text of a stored object in which a value could stand.
import { gunzipSync } from 'node:zlib';
import type { ValuePlace } from '../inventory/value-place.ts';
import { CONFIG_MAP } from '../kinds/config-map.ts';
import { WORKLOAD_KINDS } from '../kinds/index.ts';
import type { KindName } from '../kinds/kind.ts';
import { MANIFEST_COPIES } from '../kinds/last-applied.ts';
import type { Metadata } from '../kinds/metadata.ts';
import { SECRET, HELM_RELEASE_TYPE } from '../kinds/secret.ts';
import { textAt, fieldsAt, type Fields } from '../text/fields.ts';
import { Problem } from '../text/problem.ts';
import type { Path } from '../text/words.ts';
import { suggestsCredential } from '../values/credential-name.ts';
import { bytesOfText } from '../values/disguises.ts';
import { parseJson } from '../yaml/json.ts';

export interface ObjectText extends Pick<ValuePlace, 'part' | 'isRemnant'> {
  /** One character for each byte. */
  readonly bytes: string;
  /** A key or a variable, or else the path of a field. */
  readonly at: string | Path;
  /** It stands where a credential would. */
  readonly takesShort: boolean;
}

/** Helm refuses to store a release of more than a megabyte, compressed. */
const MAX_RELEASE_BYTES = 64 * 1024 * 1024;
const MAX_DEPTH = 100;

/** `--password=`, `PASSWORD=` */
const NAME_IN_ARGUMENT = /^[-\w.]{1,80}=/;

const fromBase64 = (text: string): string => Buffer.from(text, 'base64').toString('latin1');

function* textsOfLeaf(text: string, path: Path, parent: unknown): Generator<ObjectText> {
  const bytes = bytesOfText(text);
  const [last, above] = [String(path.at(-1)), String(path.at(-2))];
  if (last === 'value' && path.at(-3) === 'env')
    yield { bytes, part: 'env', at: textAt(parent, 'name'), takesShort: true, isRemnant: false };
  else if (above === 'args' || above === 'command') {
    yield { bytes, part: 'argument', at: path, takesShort: false, isRemnant: false };
    const name = NAME_IN_ARGUMENT.exec(bytes)?.[0];
    const flag = name ?? (Array.isArray(parent) ? String(parent[Number(last) - 1]) : '');
    if (suggestsCredential(flag))
      yield { bytes: bytes.slice(name?.length ?? 0), part: 'argument', at: path, takesShort: true, isRemnant: false };
  } else {
    const takesShort = above === 'data' || above === 'stringData' || /pass|secret|token|key/i.test(last);
    yield { bytes, part: 'field', at: path, takesShort: takesShort && !/name$|^key$/i.test(last), isRemnant: false };
  }
}

function* textsIn(value: unknown, path: Path, parent?: unknown): Generator<ObjectText> {
  if (typeof value === 'string' || typeof value === 'number') yield* textsOfLeaf(String(value), path, parent);
  else if (path.length > MAX_DEPTH) throw new Problem(`nested more than ${MAX_DEPTH} levels deep`);
  else if (Array.isArray(value))
    for (const [index, item] of value.entries()) yield* textsIn(item, [...path, index], value);
  else for (const [key, inner] of Object.entries(fieldsAt(value))) yield* textsIn(inner, [...path, key], value);
}

function* remnantsIn(document: unknown, part: ObjectText['part']): Generator<ObjectText> {
  for (const text of textsIn(document, [])) yield { ...text, part, isRemnant: true };
}

function releaseIn(encoded: string): unknown {
  try {
    const bytes = Buffer.from(encoded, 'base64');
    const json = bytes[0] === '{'.charCodeAt(0) ? bytes : gunzipSync(bytes, { maxOutputLength: MAX_RELEASE_BYTES });
    return JSON.parse(json.toString());
  } catch {
    throw new Problem('a Helm record that cannot be unpacked');
  }
}

/** The Prometheus operator, for one, keeps its configuration so. Throws if it is too large to be unpacked. */
function unzipped(bytes: string): string {
  if (!bytes.startsWith('\x1f\x8b\x08')) return bytes;
  try {
    return gunzipSync(Buffer.from(bytes, 'latin1'), { maxOutputLength: MAX_RELEASE_BYTES }).toString('latin1');
  } catch {
    throw new Problem('a compressed value cannot be unpacked');
  }
}

function* textsOfData(object: Fields, kind: KindName, { labels }: Metadata): Generator<ObjectText> {
  const isRecord = kind === SECRET ? object.type === HELM_RELEASE_TYPE : labels.get('owner') === 'helm';
  for (const field of ['data', 'binaryData']) {
    for (const [key, value] of Object.entries(fieldsAt(object, field))) {
      const text = typeof value === 'string' ? value : '';
      const bytes = kind === SECRET || field === 'binaryData' ? fromBase64(text) : bytesOfText(text);
      if (isRecord && key === 'release') yield* remnantsIn(releaseIn(bytes), 'Helm record');
      else yield { bytes: unzipped(bytes), part: 'key', at: key, takesShort: true, isRemnant: false };
    }
  }
}

/** Throws a Problem, once it has given what it could, if a part cannot be read. */
export function* textsOfObject(item: unknown, kind: KindName, metadata: Metadata): Generator<ObjectText> {
  for (const [name, text] of metadata.annotations) {
    if (MANIFEST_COPIES.includes(name)) yield* remnantsIn(parseJson(text) ?? text, 'last-applied annotation');
    else yield* textsIn(text, ['metadata', 'annotations', name]);
  }
  const object = fieldsAt(item);
  if (kind === SECRET || kind === CONFIG_MAP) yield* textsOfData(object, kind, metadata);
  else yield* textsOfFields(object, kind);
}

function* textsOfFields(object: Fields, kind: KindName): Generator<ObjectText> {
  for (const [field, value] of Object.entries(object))
    if (field !== 'metadata' && field !== 'status') yield* textsIn(value, [field]);
  // Argo CD keeps the values of earlier syncs there. A workload's status has none.
  if (!WORKLOAD_KINDS.some((one) => one === kind)) yield* remnantsIn({ status: object.status }, 'field');
}
