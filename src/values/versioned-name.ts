const MONTH = '(?:0[1-9]|1[0-2])';
const DAY = '(?:0[1-9]|[12]\\d|3[01])';

const ENDINGS = [
  // v2, v000, v1.2.3, v1-2-3, v2-rc1, ver-1, rev4, r7
  'v\\d+(?:[.-]\\d+){0,3}(?:[.-]?(?:alpha|beta|rc)[.-]?\\d*)?',
  '(?:ver|version|rev|revision|gen|generation|build|rotation)[.-]?\\d+',
  'r\\d+',
  // 1.2.3, but not the tail of an IP address
  '(?<!\\d[.-])\\d{1,3}(?<dot>[.-])\\d{1,3}\\k<dot>\\d{1,3}',
  // 2026, 2026-q1, 2026-01, 20260115, 2026-01-15t10-30-00z, 20260115-2, 15-01-2026
  `20[2-3]\\d(?:[.-]?(?:q[1-4]|h[12]|w\\d\\d|${MONTH}(?:[.-]?${DAY}(?:[t.-]?\\d{1,6}(?:[.-]\\d\\d){0,2}z?|[a-z])?)?))?`,
  `201\\d[.-]?${MONTH}[.-]?${DAY}(?:[t.-]?\\d{4,6}z?)?`,
  `[2-3]\\d${MONTH}${DAY}`,
  '(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)20[2-3]\\d',
  // Unix time, in seconds or milliseconds
  '1[4-9]\\d{8}(?:\\d{3})?',
  '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}',
  // A hex digest. Only at eight characters is one of nothing but digits likelier than an account number.
  '[0-9a-f]{8}',
  '(?=\\d*[a-f])(?=[a-f]*\\d)[0-9a-f]{7,64}',
  // kustomize's hash, and Kubernetes' own encoding without vowels
  '[2456789bcdfghkmt]{10}',
  '(?=[a-z]*\\d)(?=\\d*[a-z])[2456789bcdfghjklmnpqrstvwxz]{8,16}',
  // Any other long run without vowels, in which digits and letters keep alternating
  '(?=(?:[a-z]*\\d+[a-z]){2})[0-9b-df-hj-np-tv-z]{10,32}',
];

const VERSIONED = new RegExp(`[.-](?:${ENDINGS.join('|')})$`);

/** Products and algorithms whose names end like a version. */
const LOOKALIKES =
  /(?:^|[.-])(?:ed25519|r53|(?:cloudflare|cf)-r2|(?:windows|win|server|sqlserver|mssql|sql|office)-20\d\d)$/;

/** Whether a name ends in a version, a date or a content hash, so that rotating means a new name. */
export function isVersionedName(name: string): boolean {
  return name.length <= 253 && VERSIONED.test(name) && !LOOKALIKES.test(name);
}
