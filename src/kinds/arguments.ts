// The settings in a command that is given as a list.

import type { Path } from '../text/words.ts';
import { hintOf } from '../values/credential-name.ts';
import type { Setting } from './setting.ts';

/** `--db-password=sesame`, `-token` */
const FLAG = /^--?([\w.-]{3,80})(?:=(.*))?$/s;
/** Only the program says whether it takes a password: `-u`, `--user`, `--dest-creds` */
const VAGUE_OPTION = /^(?:-[A-Za-z]|--user|--[\w-]{0,20}creds)$/;
/** `docker login` has two. */
const MAX_WORDS_OF_PROGRAM = 2;
const MAX_LOOK_BACK = 8;

/** The item after a flag is also judged by itself, so it is taken as the flag's value only if the flag names a credential. */
function valueAfter(flag: string, next: unknown): string {
  return typeof next === 'string' && !next.startsWith('-') && hintOf(flag) === 'secret' ? next : '';
}

/** An item with as much of its command as is needed to judge it: `curl -u app:sesame`, `mysql -psesame` */
function inCommand(list: readonly unknown[], index: number): string {
  const [item, option] = [String(list[index]), String(list[index - 1])];
  const followsOption = VAGUE_OPTION.test(option) && !/\s/.test(item);
  if (!followsOption && !item.startsWith('-p')) return item;
  const program = list
    .slice(0, Math.min(index, MAX_WORDS_OF_PROGRAM))
    .filter((word) => /^[\w/][\w/-]*$/.test(String(word)));
  if (!followsOption) return [...program, item].join(' ');
  // To MongoDB's and Cassandra's clients, -p is a password only beside a user.
  const user =
    option === '-p' && list.slice(Math.max(0, index - MAX_LOOK_BACK), index).includes('-u') ? ['-u', 'user'] : [];
  return [...program, ...user, option, item].join(' ');
}

/** `--db-password=x`, or `--db-password` and then `x`. */
export function* argumentsIn(list: readonly unknown[], path: Path): Generator<Setting> {
  for (const [index, item] of list.entries()) {
    if (typeof item !== 'string') continue;
    const [, flag, attached] = FLAG.exec(item) ?? [];
    const place = { noun: 'argument', path: [...path, index] } as const;
    const isMysqlPassword = item.startsWith('-p') && attached === undefined && hintOf(item) !== 'secret';
    if (flag === undefined || isMysqlPassword)
      yield { ...place, key: String(path.at(-1)), value: inCommand(list, index) };
    else yield { ...place, key: flag, value: attached ?? valueAfter(flag, list[index + 1]) };
  }
}
