import { either, matcherOf, sequence } from '../text/regex.ts';
import { MAX_NAME_LENGTH, wordList } from '../text/words.ts';

const VERSIONS = {
  /** `v2`, `v000`, `v1.2.3`, `v1-2-3`, `v2-rc1` */
  withV: /v\d+(?:[.-]\d+){0,3}(?:[.-]?(?:alpha|beta|rc)[.-]?\d*)?/,
  /** `ver-1`, `rev4` */
  withWord: /(?:ver|version|rev|revision|gen|generation|build|rotation)[.-]?\d+/,
  /** `r7` */
  withR: /r\d+/,
  /** `1.2.3`, but not the tail of an IP address */
  threeNumbers: /(?<!\d[.-])\d{1,3}(?<dot>[.-])\d{1,3}\k<dot>\d{1,3}/,
};

const YEAR = /20[2-3]\d/;
const MONTH = /0[1-9]|1[0-2]/;
const DAY = /0[1-9]|[12]\d|3[01]/;
const GAP = /[.-]?/;
/** `q1`, `h2`, `w07` */
const QUARTER_HALF_OR_WEEK = /q[1-4]|h[12]|w\d\d/;
const MONTHS = wordList('january february march april may june july august september october november december');
/** In full, or by its first three letters. */
const MONTH_NAME = either(MONTHS.flatMap((name) => [name, name.slice(0, 3)]).map((name) => new RegExp(name)));
/** What tells apart the versions of one day: `t10-30-00z`, `-2`, `b` */
const TIME_OR_COUNTER = /[t.-]?\d{1,6}(?:[.-]\d\d){0,2}z?|[a-z]/;

/** In either order: `1501`, `01-15` */
const DAY_AND_MONTH = /[0-3]\d[.-]?[0-3]\d/;
const BEFORE_YEAR = [DAY_AND_MONTH, sequence([DAY, GAP, MONTH_NAME]), MONTH, MONTH_NAME, QUARTER_HALF_OR_WEEK];
/** It sorts in no order: `15012026`, `01-15-2026`, `jan-2026`, `q1-2026` */
const YEAR_LAST = sequence([either(BEFORE_YEAR), GAP, YEAR]);

const DATES = {
  yearLast: YEAR_LAST,
  /** `2026` */
  year: YEAR,
  /** `2026-q1`, `2026-01`, `2026-jan` */
  partOfYear: sequence([YEAR, GAP, either([QUARTER_HALF_OR_WEEK, MONTH, MONTH_NAME])]),
  /** `20260115`, `2026-01-15` */
  day: sequence([YEAR, GAP, MONTH, GAP, DAY]),
  /** `2026-01-15t10-30-00z`, `20260115-2` */
  partOfDay: sequence([YEAR, GAP, MONTH, GAP, DAY, TIME_OR_COUNTER]),
  /** `2019-01-15`, `20190115t1030z`. A year of that decade counts only in a full date. */
  dayBefore2020: sequence([/201\d/, GAP, MONTH, GAP, DAY, /(?:[t.-]?\d{4,6}z?)?/]),
  /** `260115` */
  shortDay: sequence([/[2-3]\d/, MONTH, DAY]),
  /** In seconds or milliseconds: `1768473000` */
  unixTime: /1[4-9]\d{8}(?:\d{3})?/,
};

const HASHES = {
  /** `123e4567-e89b-12d3-a456-426614174000` */
  uuid: /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/,
  /** `3fa9c1d` */
  hexDigest: /(?=\d{0,63}[a-f])(?=[a-f]{0,63}\d)[0-9a-f]{7,64}/,
  /** `40718265`. Only at eight characters is a run of nothing but digits likelier a digest than an account number. */
  shortHexDigest: /[0-9a-f]{8}/,
  /** `5g7k8m2bdc` */
  kustomize: /[2456789bcdfghkmt]{10}/,
  /** Kubernetes' own encoding, which has no vowels: `7d4b9xwz5c` */
  kubernetes: /(?=[a-z]{0,15}\d)(?=\d{0,15}[a-z])[2456789bcdfghjklmnpqrstvwxz]{8,16}/,
  /** Any other long run without vowels, in which digits and letters keep alternating: `x1y3z0w1qq` */
  alternating: /(?=(?:[a-z]{0,31}\d{1,31}[a-z]){2})[0-9b-df-hj-np-tv-z]{10,32}/,
};

const endingIn = (...tables: Record<string, RegExp>[]): RegExp =>
  sequence([/[.-]/, either(tables.flatMap((table) => Object.values(table))), /$/]);

const VERSIONED = endingIn(VERSIONS, DATES, HASHES);
const VERSION_OR_DATE = endingIn(VERSIONS, DATES);
const ENDS_IN_YEAR_LAST = endingIn({ YEAR_LAST });

/** Whether a name ends in that of a product or an algorithm, which only looks like a version. */
const endsInLookalike = matcherOf({
  /** `ssh-ed25519`, `dns-r53`, `cloudflare-r2` */
  likeVersion: /(?:^|[.-])(?:ed25519|r53|(?:cloudflare|cf)-r2)$/,
  /** `licence-windows-2022` */
  likeYear: /(?:^|[.-])(?:windows|win|server|sqlserver|mssql|sql|office)-20\d\d$/,
});

/** Whether a name ends in a version, a date or a content hash, so that rotating means a new name. */
export function isVersionedName(name: string): boolean {
  return name.length <= MAX_NAME_LENGTH && VERSIONED.test(name) && !endsInLookalike(name);
}

export const endsInHash = (name: string): boolean => isVersionedName(name) && !VERSION_OR_DATE.test(name);

/** `db` for `db-v2`, and for `db-2`, whose number may be a version too. Any other name stays as it is. */
export const stemOf = (name: string): string => name.replace(isVersionedName(name) ? VERSIONED : /-\d{1,3}$/, '');

/** A version that is no hash, and the word that it starts with: `-2`, `-v1.2`, `-2026-01`, `-rev-4`, `-2026-q1` */
const COUNTED = /^[.-]([a-z]{0,10})[.-]?\d[\d.-]*(?:[qhw]\d\d?)?$/;

/** Of two names with one stem. One without a version is the lowest, and versions of different forms have no order. */
export function isLowerVersion(name: string, than: string): boolean {
  const [one = '', other = ''] = [name, than].map((each) => each.slice(stemOf(each).length));
  const [form, otherForm] = [one, other].map((version) => COUNTED.exec(version)?.[1]);
  if (otherForm === undefined) return false;
  const hasOrder = form === otherForm && ![name, than].some((each) => endsInHash(each) || ENDS_IN_YEAR_LAST.test(each));
  return one === '' || (hasOrder && one.localeCompare(other, 'en', { numeric: true }) < 0);
}
