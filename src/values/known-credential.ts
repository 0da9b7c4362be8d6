// Credentials that are known by sight, under any name.
// Every quantifier that could be retried is bounded, so that a large value takes linear time.

import { either, matchesIn, sequence } from '../text/regex.ts';
import type { Sighting } from './sighting.ts';

/** `-----BEGIN RSA PRIVATE KEY-----\n` */
const PRIVATE_KEY_HEADER = /-----BEGIN [A-Z ]{0,24}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n){0,64}/;
/** A header without one of these after it is only talk of a key: `A…`, `Proc-Type`, `Version` */
const PRIVATE_KEY_BODY = /(?![xX]{8})[A-Za-z0-9+/]{24}|Proc-Type|Version/;

/** How a private key starts in base64: `LS0tLS1CRUdJTiBQUklWQVRF` */
const ENCODED_KEY_HEADER = /LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJ|FQyBQUklW|PUEVOU1NI)/;

const TOKEN_PREFIXES = {
  /** `ghp_`, `github_pat_` */
  github: /gh[pousr]_|github_pat_/,
  /** `glpat-`, `glrt-` */
  gitlab: /gl(?:pat|rt|dt|ptt)-/,
  slack: /xox[abprs]-/,
  stripe: /[sr]k_live_/,
  vault: /hvs\./,
  npm: /npm_/,
  digitalOcean: /dop_v1_/,
  openAiOrAnthropic: /sk-(?:proj|ant)-/,
  grafana: /glsa_/,
  tailscale: /tskey-/,
  google: /AIza|GOCSPX-/,
  huggingFace: /hf_(?=\w{34}\b)/,
  sendGrid: /SG\.(?=[\w-]{22}\.)/,
  /** `sk-a…T3BlbkFJ` */
  olderOpenAi: /sk-(?=\w{20}T3BlbkFJ)/,
  dockerHub: /dckr_pat_/,
  pypi: /pypi-(?=AgE)/,
  shopify: /shpat_/,
  /** `dp.st.dev.`, `dp.pt.` */
  doppler: /dp\.(?:st\.\w{1,35}|pt)\./,
};

/** What follows the prefix has a digit, and neither "xxxx" nor "your" as in a manual: `a1…` */
const TOKEN_BODY = /(?![\w-]{0,20}(?:xxxx|XXXX|your|YOUR))(?=[\w-]{0,40}\d)[\w-]{20}/;

/** These can be nothing but a credential. */
const UNMISTAKABLE_SHAPES = {
  privateKey: sequence([PRIVATE_KEY_HEADER, PRIVATE_KEY_BODY]),
  encodedKey: sequence([ENCODED_KEY_HEADER, /[\w+/]{64}/]),
  /** `AGE-SECRET-KEY-1A…` */
  ageKey: /AGE-SECRET-KEY-1[A-Z0-9]{20}/,
  providerToken: sequence([/\b/, either(Object.values(TOKEN_PREFIXES)), TOKEN_BODY]),
  /** `hooks.slack.com/services/T0…/B0…/a…` */
  slackWebhook: /hooks\.slack\.com\/services\/T\w{4,16}\/B\w{4,16}\/(?!X{8})\w{16}/,
  /** A wallet's: `xprv9a…` */
  extendedKey: /\b[xyzt]prv[89][1-9A-HJ-NP-Za-km-z]{100}/,
  /** `/IncomingWebhook/a…/` */
  teamsWebhook: /\/IncomingWebhook\/[0-9a-f]{32}\//,
  /** `discord.com/api/webhooks/1…/a…` */
  discordWebhook: /discord(?:app)?\.com\/api\/webhooks\/\d{8,24}\/[\w-]{16}/,
};

const SHAPES = {
  ...UNMISTAKABLE_SHAPES,
  /** A Slack webhook without its host: `T000000000/B000000000/a…` */
  slackWebhookPath: /(?<![\w/])T0[0-9A-Z]{7,10}\/B0[0-9A-Z]{7,10}\/(?!X{8})\w{24}\b/,
  /** A private key without its header, as in a Keycloak realm: `MIIEowIBAAKCA…`, `MIIEvQIBADANBgkqA…` */
  bareKey: /\bMII[\w+/]{3}IBA(?:AKC|DANBgkq)[\w+/]{40}/,
  /** `eyJa….eyJa…` */
  jsonWebToken: /\beyJ[\w-]{8,512}\.eyJ[\w-]{8}/,
  /** The private or shared part of a JSON Web Key: `"d": "a…`, `"k": "a…` */
  jsonWebKey: /"[dk]\\?": ?\\?"[\w-]{43}/,
  /** `$apr1$salt$a…`, `$2y$10$a…` */
  cryptHash: /\$(?:apr1|2[aby]|[156]|argon2i?d?)\$[^\s$]{1,64}\$\S{12}/,
  /** `admin:{SHA}A…=` */
  htpasswdHash: /:\{SHA\}[\w+/]{27}=/,
  /** `admin:{PLAIN}sesame` */
  htpasswdPlain: /:\{PLAIN\}\w/,
  /** A user's password in a Keycloak realm: `"value":"A…==","salt"` */
  keycloakHash: /"value\\?": ?\\?"[\w+/]{40,200}={0,2}\\?", ?\\?"salt/,
  /** `{SSHA}A…`, `SCRAM-SHA-256$4096:A…`, `pbkdf2_sha256$1000$A…` */
  namedHash: /(?:\{SSHA\d{0,3}\}|(?:SHA-256|pbkdf2[_-]sha256)\$\d{3,7}[:$])[\w+/]{12}/,
  /** Laravel's application key: `base64:a…=` */
  laravelKey: /\bbase64:(?![xXA]{8})[A-Za-z\d+/]{43}=/,
  /** The address of an app at Gotify, for Shoutrrr or Apprise: `gotify://push.example.com/Aa…` */
  gotifyApp: /\bgotifys?:\/\/[\w.:/-]{1,200}\/A(?![xX]{8})[\w.-]{14}(?![\w.-])/,
  /** Plex's. The name of a volume claim has no capital: `claim-aB…` */
  plexClaim: /(?<![\w-])claim-(?=[\w-]{0,19}[A-Z])(?!X{8})[\w-]{20}(?![\w-])/,
  /** XRootD's keytab, which is a text: ` f:0 k:a…` */
  keytabEntry: / f:\d k:[0-9a-f]{32}/,
  /** `123456789:AAa…` */
  telegramBot: /(?<!\d)\d{8,10}:AA(?![xX]{8})[\w-]{33}/,
  /** Azure's shared access signature: `&sig=a…` */
  signedUrl: /[?&]sig=(?![xX]{8})[\w%-]{40}/,
  /** `Bearer a1…` */
  authorizationHeader: /\b(?:Bearer |Basic[ :])(?=[\w.+/=-]{0,64}\d)[\w.+/=-]{16}/,
};

const ANY_SHAPE = either(Object.values(SHAPES), 'g');
const ANY_UNMISTAKABLE_SHAPE = either(Object.values(UNMISTAKABLE_SHAPES));

/** `aws_secret_access_key`, `secretAccessKey` */
const NAME_AT_AMAZON = /secret.?access.?key$|aws.?secret.?key$/i;
/** `AccountKey`, `AZURE_STORAGE_KEY` */
const NAME_AT_AZURE = /(?:account|storage|access).?key$/i;
/** That of a storage account, unless it is the emulator's, which is public: `a…==` */
const KEY_AT_AZURE = /^(?!Eby8vdM0)[\w+/]{86}={0,2}$/;

/** These have no prefix, and are known by their name and their length together. */
const CLOUD_KEYS = [
  { name: NAME_AT_AMAZON, value: /^[A-Za-z\d+/]{40}$/ },
  { name: NAME_AT_AZURE, value: KEY_AT_AZURE },
];

export function isUnmistakable(credential: string, named = ''): boolean {
  const isCloudKey = CLOUD_KEYS.some(({ name, value }) => name.test(named) && value.test(credential));
  return isCloudKey || ANY_UNMISTAKABLE_SHAPE.test(credential);
}

/** A shape tells a credential by its start. These take in the rest of it. */
const REST = {
  /** `MIIE\nAQ==\n` */
  privateKey: /(?:[^-]|-(?!----)){0,16384}/y,
  token: /[\w.+/=$-]{0,4096}/y,
};

export function* knownCredentialsIn(text: string): Generator<Sighting> {
  for (const { 0: start, index: offset } of matchesIn(text, ANY_SHAPE)) {
    const rest = start.startsWith('-----BEGIN') ? REST.privateKey : REST.token;
    rest.lastIndex = offset + start.length;
    yield { text: start + (rest.exec(text)?.[0] ?? ''), offset };
  }
}
