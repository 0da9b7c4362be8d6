import { MAX_ANNOTATION_BYTES } from '../kinds/last-applied.ts';

export type Patch = readonly { op: 'replace' | 'add' | 'remove'; path: string; value?: string | object }[];

/** A patch must not push a valid Secret over the limit. This says whether one annotation can be given a text. */
export function annotationsFit(
  annotations: ReadonlyMap<string, string>,
  name: string,
  text: string,
  reserved = 0,
): boolean {
  let bytes = reserved + name.length + Buffer.byteLength(text);
  for (const [key, value] of annotations) if (key !== name) bytes += key.length + Buffer.byteLength(value);
  return bytes <= MAX_ANNOTATION_BYTES;
}
