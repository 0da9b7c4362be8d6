import { itemsOfKind } from '../cluster/list-kind.ts';
import type { SecretIndex } from '../inventory/secret-index.ts';
import { unparsedReferences } from '../inventory/unparsed-references.ts';
import { judge } from '../policy/judge.ts';
import type { KnownKind } from '../tools/index.ts';
import { listedSubject, settingsSubjects } from './listed-object.ts';
import { readList, type Sweep, type UnreadList } from './sweep.ts';

/** Judges the objects of kinds that have a parser, and notes which of the `secrets` they name. */
export async function readKnownKinds(
  sweep: Sweep,
  secrets: SecretIndex,
  kinds: readonly KnownKind[],
): Promise<UnreadList[]> {
  const { cluster, namespace, policy, now, scan } = sweep;
  const unread: UnreadList[] = [];
  for (const kind of kinds.filter(({ scope }) => namespace === undefined || scope === 'Namespaced')) {
    const add = (item: unknown): void => {
      const subject = listedSubject(item, kind, now);
      const findings = [subject, ...settingsSubjects(item, subject)].flatMap((one) => judge(one, policy));
      const searched = { item, kind, metadata: subject.metadata, contents: subject };
      scan.add(subject, findings, undefined, unparsedReferences(searched, secrets, policy.referringFields));
    };
    unread.push(
      ...(await readList(
        sweep,
        { resource: kind.plural, judgedKind: kind },
        itemsOfKind(cluster, kind, namespace),
        add,
      )),
    );
  }
  return unread;
}
