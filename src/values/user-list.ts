// A file with a user and a password on each line. No line says so: only the file's name and its form do.

import { isFields } from '../text/fields.ts';
import { either, matchesIn, sequence } from '../text/regex.ts';
import { parseJson } from '../yaml/json.ts';
import { isLiteral, looksChosen, looksGenerated } from './appearance.ts';
import { hintOf } from './credential-name.ts';
import { type Sighting, sightingIn } from './sighting.ts';

/** `userlist.txt`, `users.properties` */
const EXTENSION = /\.(?:properties|txt|conf|list|acl|csv)$/i;
/** `users`, `.htpasswd`, `mqtt-passwords` */
const SURE_NAME = /(?:^|[-_.])(?:users|userlist|accounts|htpasswd|passwd|passwords|pgpass)$/i;
/** `basic-server.txt`, `kafka-users.json` */
const LIKELY_NAME = /(?:users|basic|credentials|creds|password)[\w-]{0,40}\.(?:txt|json)$/i;

/** The forms of a line. Each captures the password. */
const LINES = {
  /** `"app" "sesame"` */
  pgBouncer: /"[^"\n]{1,64}"[ \t]+"([^"\n]{1,256})"/,
  /** `user app on >sesame` */
  redis: /user \S{1,64} [^>\n]{0,80}>(\S{1,256})/,
  /** An SFTP server's, with a user id: `app:sesame:1001` */
  withId: /[\w-]{1,64}:([^\s:]{1,256}):(?=\d{3,5}(?::|$))/,
  /** An FTP server's, with a home folder: `app|sesame|/` */
  withHome: /[\w-]{1,64}\|([^\s|]{1,256})\|(?=\/)/,
  /** `app:sesame`, `db:5432:shop:app:sesame` */
  colons: /(?:[^\s:#]{1,128}:){1,4}([^\s:,]{1,256})/,
  /** `app = sesame,admin` */
  properties: /[\w.@-]{1,64} ?= ?([^\s,]{1,256})/,
};
const ANY_LINE = sequence([/^[ \t]*/, either(Object.values(LINES))], 'gm');

/** Jetty's form, and JSON's: `app: sesame,admin`, `"app": "sesame"` */
const PAIR = /(?:^|")([\w.@-]{1,64})"?: ?"?([^\s:,"]{1,256})(?=[,"\r\n]|$)/gm;

/** The fields of /etc/passwd that stand where a password would: `1000`, `x`, `!`, `/home/app` */
const PASSWD_FIELD = /^(?:\d+|x|!+|\/.*)$/;
/** A text with one is a program: `= get("`, `= f"` */
const CALL = /= ?(?:\w{1,64}\(|f)["']/;

const isPassword = (value: string): boolean => isLiteral(value) && !PASSWD_FIELD.test(value);

/** `connectUser` is as likely an account. */
const isSetting = (name: string): boolean => hintOf(name) !== 'none' && !/[a-z]User$/.test(name);

/** A name that is less sure needs a text that is nothing but pairs, none of which is a setting such as `username: app`. */
function passwordsOfPairs(key: string, text: string): Sighting[] {
  const pairs = [...matchesIn(text, PAIR)];
  const parsed = key.endsWith('.json') ? parseJson(text) : undefined;
  const entries = isFields(parsed) ? Object.keys(parsed) : text.split('\n').filter((line) => /^[^\s#]/.test(line));
  if (pairs.length !== entries.length || pairs.some(([, user = '']) => isSetting(user))) return [];
  return pairs.flatMap((pair) => (isPassword(pair[2] ?? '') ? sightingIn(pair, pair[2] ?? '') : []));
}

/** `known_tokens.csv`, `token-auth.csv` */
const TOKEN_FILE = /tokens?(?:[-_]auth)?\.csv$/i;
/** A line of it: `sesame42,admin,1` */
const TOKEN_AND_USER = /^([\w.+/=-]{8,256}),[^,\n]{1,128},/gm;

/** Whether a file is named like the API server's list of static tokens. */
export const isTokenFile = (name: string): boolean => TOKEN_FILE.test(name);

const staticTokensIn = (text: string): Sighting[] =>
  [...matchesIn(text, TOKEN_AND_USER)].flatMap((line) => {
    const [, token = ''] = line;
    return looksGenerated(token) || looksChosen(token) ? sightingIn(line, token) : [];
  });

/** None unless the text under a key is such a list. */
export function passwordsOfUsers(key: string, text: string): Sighting[] {
  // Kafka's are only named, as in `User:admin`, and so are service accounts.
  if (/super.?users$/i.test(key) || text.startsWith('system:serviceaccount:')) return [];
  if (isTokenFile(key)) return staticTokensIn(text);
  const isSure = SURE_NAME.test(key.replace(EXTENSION, '')) && !CALL.test(text);
  const inLines = (isSure ? [...matchesIn(text, ANY_LINE)] : []).flatMap((line) => {
    // Only the form that matched has captured anything.
    const password = line.slice(1).join('');
    return isPassword(password) ? sightingIn(line, password) : [];
  });
  return inLines.length === 0 && (isSure || LIKELY_NAME.test(key)) ? passwordsOfPairs(key, text) : inLines;
}
