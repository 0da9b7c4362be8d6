import type { User, UserUse } from '../inventory/users.ts';
import type { How } from '../kinds/kind.ts';
import type { KindAndName, ObjectName } from '../kinds/metadata.ts';
import { qualifiedName } from '../text/words.ts';

export function titleOfUser({ kind, namespace, name }: KindAndName & ObjectName, home: string): string {
  return `${kind} ${qualifiedName({ namespace: namespace === home ? '' : namespace, name })}`;
}

const WAYS: Record<How, string> = {
  env: 'env',
  subPath: 'subPath',
  volume: 'volume',
  pull: 'image pulls',
  field: 'field',
  grant: 'may read it by name',
  mention: 'named in',
  produces: 'produces it',
};

export function wordingOfUses({ uses }: User): string {
  const one = ({ how, keys, container, field }: UserUse): string =>
    [WAYS[how], field, container && `in ${container}`, keys && `(${keys.join(', ')})`].filter(Boolean).join(' ');
  return uses.map(one).join('; ');
}
