// Finds a credential inside a longer text: a connection string, a script or a configuration file.
// Every quantifier that could be retried is bounded, so that a large value takes linear time.
import { either, sequence } from '../text/regex.ts';
import { isLiteral, looksGenerated } from './appearance.ts';
import { ASSIGNMENT, isAssignedCredential } from './assignment.ts';
import { knownCredentialOffset } from './known-credential.ts';
import { isNamedCredential } from './named-credential.ts';

/** A pattern finds the candidates, and a function judges each. */
interface Search {
  readonly pattern: RegExp;
  readonly isCredential: (match: RegExpMatchArray) => boolean;
}

/** Go's form of a MySQL address: `app:sesame@tcp(db:3306)/shop` */
const DSN_PASSWORD = /^[\w.-]{1,128}(?=:[^\s@]{1,256}@tcp\():([^\s@/]{1,256})@/g;
/** `://app:sesame@` */
const URL_PASSWORD = /:\/\/[^\s:/@]{0,128}:([^\s@/]{1,256})@/g;

/** `IDENTIFIED BY`, `IDENTIFIED WITH mysql_native_password BY` */
const SQL_IDENTIFIED_BY = /\bIDENTIFIED(?:\s{1,8}WITH\s{1,8}\w{1,40})?\s{1,8}BY/;
/** `CREATE USER app WITH PASSWORD`, `SET PASSWORD =` */
const SQL_WITH_PASSWORD = /\b(?:USER|ROLE|LOGIN|SET)\s[^;]{0,160}?\bPASSWORD(?:\s{0,4}[=(])?/;
/** `'sesame'`, `N'sesame'` */
const SQL_STRING = /\s{0,8}N?'([^'\n]{1,256})'/;
const SQL_PASSWORD = sequence([either([SQL_IDENTIFIED_BY, SQL_WITH_PASSWORD]), SQL_STRING], 'gi');

/** `<password>sesame</password>` */
const XML_ELEMENT = /<([\w.-]{1,64})>([^<\n]{1,1024})<\//g;

/** These places hold a password, whatever it looks like. */
const isLiteralPassword = ([, password = '']: RegExpMatchArray): boolean => isLiteral(password);

const SEARCHES: readonly Search[] = [
  { pattern: DSN_PASSWORD, isCredential: isLiteralPassword },
  { pattern: URL_PASSWORD, isCredential: isLiteralPassword },
  { pattern: SQL_PASSWORD, isCredential: isLiteralPassword },
  { pattern: ASSIGNMENT, isCredential: isAssignedCredential },
  { pattern: XML_ELEMENT, isCredential: ([, name = '', value = '']) => isNamedCredential(name, value) },
];

/** `userlist.txt`, `users.properties` */
const USER_LIST_EXTENSION = /\.(?:properties|txt|conf|list|acl|csv)$/i;
/** `users`, `.htpasswd`, `mqtt-passwords` */
const USER_LIST_NAME = /(?:^|[-_.])(?:users|userlist|accounts|htpasswd|passwd|passwords|pgpass)$/i;

/** Whether a key names a file with a user and a password on each line. */
const isUserList = (key: string): boolean => USER_LIST_NAME.test(key.replace(USER_LIST_EXTENSION, ''));

/** The forms of such a line. Each captures the password. */
const USER_LINES = {
  /** `"app" "sesame"` */
  pgBouncer: /"[^"\n]{1,64}"[ \t]+"([^"\n]{1,256})"/,
  /** `user app on >sesame` */
  redis: /user \S{1,64} [^>\n]{0,80}>(\S{1,256})/,
  /** `app:sesame`, `db:5432:shop:app:sesame` */
  colons: /(?:[^\s:#]{1,128}:){1,4}([^\s:,]{1,256})/,
  /** `app = sesame,admin` */
  properties: /[\w.@-]{1,64} ?= ?([^\s,]{1,256})/,
};

/** The fields of /etc/passwd that stand where a password would: `1000`, `x`, `/home/app` */
const PASSWD_FIELD = /^(?:\d+|x|\/.*)$/;

const USER_LIST_SEARCH: Search = {
  pattern: sequence([/^[ \t]*/, either(Object.values(USER_LINES))], 'gm'),
  isCredential([, ...captured]) {
    // Only the form that matched has captured anything.
    const password = captured.join('');
    return isLiteral(password) && !PASSWD_FIELD.test(password);
  },
};

/** How far back the start of a line is sought. */
const MAX_LOOK_BACK = 200;

/** A text whose last line is a comment: `# url: `, `a\n  // url: `, `; url = ` */
const ENDS_IN_COMMENT = /(?:^|\n)[ \t]*(?:#|\/\/ |;)[^\n]*$/;
/** `://user:password@`, `://oauth2:token@` */
const SAMPLE_LOGIN = /^:\/\/(?:user(?:name)?:pass(?:word)?|\w*:token)@/;

function isCommentedOut(text: string, offset: number): boolean {
  const before = text.slice(Math.max(0, offset - MAX_LOOK_BACK), offset);
  const hasStartOfLine = offset <= MAX_LOOK_BACK || before.includes('\n');
  return hasStartOfLine && ENDS_IN_COMMENT.test(before);
}

/** What is commented out is mostly an example, so there it has to look real. */
function isExample(found: string, text: string, offset: number): boolean {
  if (SAMPLE_LOGIN.test(found)) return true;
  return isCommentedOut(text, offset) && !found.split(/[\s:=@"']+/).some(looksGenerated);
}

/** The offset of a credential in the text that stands under a key. Undefined if it holds none. */
export function embeddedCredentialOffset(key: string, text: string): number | undefined {
  const searches = isUserList(key) ? [...SEARCHES, USER_LIST_SEARCH] : SEARCHES;
  for (const { pattern, isCredential } of searches) {
    for (const match of text.matchAll(pattern)) {
      if (isCredential(match) && !isExample(match[0], text, match.index)) return match.index;
    }
  }
  return knownCredentialOffset(text);
}
