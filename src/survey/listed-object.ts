import { CONFIG_MAP } from '../kinds/config-map.ts';
import { WORKLOAD_KINDS } from '../kinds/index.ts';
import { kindAmong, type KindName } from '../kinds/kind.ts';
import { type Metadata, metadataSchema } from '../kinds/metadata.ts';
import { settingsOfObject } from '../kinds/settings.ts';
import { parseAs } from '../kinds/shape.ts';
import type { Actor, KnownSubject, SettingsSubject } from '../rules/subject.ts';
import { fieldsAt } from '../text/fields.ts';
import { type KnownKind, contentsOf } from '../tools/index.ts';

const NO_SOURCE: Actor = { source: '', app: '' };

export function listedSubject(item: unknown, kind: KnownKind, now: number): KnownSubject {
  const metadata = parseAs(metadataSchema, fieldsAt(item, 'metadata'), kind.name);
  return { place: 'audit', kind, metadata, actor: NO_SOURCE, now, ...contentsOf(kind, item) };
}

/** What a workload copies into its Pods is reported once, on the workload. */
export function settingsSubjects(
  item: unknown,
  { place, kind, metadata, actor, now }: KnownSubject,
): SettingsSubject[] {
  if (metadata.ownerReferences.some((owner) => kindAmong(WORKLOAD_KINDS, owner)) && kind !== CONFIG_MAP) return [];
  return [
    {
      type: 'settings',
      place,
      kind,
      metadata,
      actor,
      now,
      settings: [...settingsOfObject({ ...fieldsAt(item), kind: kind.name })],
    },
  ];
}

/** The env and arguments in a kind without a parser, such as a Knative Service. What a controller made repeats its owner's. */
export function containerSettings(item: unknown, kind: KindName, metadata: Metadata, now: number): SettingsSubject[] {
  if (metadata.ownerReferences.some(({ controller }) => controller)) return [];
  const settings = [...settingsOfObject({ ...fieldsAt(item), kind: kind.name })].filter(
    ({ noun }) => noun === 'env' || noun === 'argument',
  );
  return [{ type: 'settings', place: 'audit', kind, metadata, actor: NO_SOURCE, now, settings }];
}
