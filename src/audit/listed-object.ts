import type { KnownKind } from '../kinds/index.ts';
import { metadataSchema } from '../kinds/metadata.ts';
import type { Actor, ObjectSubject } from '../rules/subject.ts';
import { fieldsAt, parseAs } from '../text/fields.ts';

const NO_SOURCE: Actor = { source: '', app: '' };

export function listedSubject(item: unknown, kind: KnownKind, now: number): ObjectSubject {
  const metadata = parseAs(metadataSchema, fieldsAt(item, 'metadata'), kind.name);
  return { place: 'audit', kind, metadata, actor: NO_SOURCE, now, ...kind.parse(item) };
}
