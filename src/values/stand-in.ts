import { either, matcherOf } from '../text/regex.ts';
import { wordList } from '../text/words.ts';
import { EXPANSION } from './placeholder.ts';
import { isScrambled } from './scrambled.ts';

/** The start of a long value is enough to tell its shape. */
const SAMPLE_LENGTH = 300;
/** A value of this length is a file, in which a word such as "todo" asks for nothing. */
const FILE_LENGTH = 100;

/** Whether a value switches an option, or is a bit of syntax that holds nothing. */
const isSwitchOrEmpty = matcherOf({
  /** `true`, `Off`, `null`, `~` */
  keyword: /^(?:true|false|yes|no|on|off|null|nil|none|n\/a|~)$/i,
  /** `|`, `>-` */
  startOfBlockScalar: /^[|>][-+]?$/,
  /** `[]`, `{`, `""` */
  empty: /^(?:[[{][\]}]?|""|''|\\)$/,
  /** What a chart makes of an address whose parts are all empty: `://`, `mysql://:@:/` */
  emptyAddress: /^[a-z]{0,20}:\/\/[:@/]{0,8}$/,
  /** `*`, `?*` */
  wildcard: /^\??\*$/,
});

/** Whether a value refers to a variable, in the syntax of some tool. */
const isReference = matcherOf({
  /** `${A`, `$(A`, `$__env`, `{{ a`, `{% a`, `%(a`, `#{a`, `{env:A` */
  opening: /^(?:\$[{(]|\$__|\{[{%]|%[A-Z_]{0,20}[({]|#\{|\{(?:env|file)[:.])/,
  commandInBackticks: /^`[a-z]+(?: |`?$)/,
  fileInBackticks: /^`[\w./-]+\.[a-z]+`/,
  /** Ruby's, whatever it then does with the file: `<%= File.read(` */
  readOfFile: /^<%= File\.read\(/,
  /** `$password`, `$oidc:clientSecret` */
  dollar: /^\\?\$\$?[A-Za-z_][\w.-]*(?::[\w.-]+){0,3}\\?$/,
  /** `!secret db`, `!Ref Password` */
  yamlTag: /^!(?:env|env_var|file|secret|vault|Ref)\b/,
  /** `@@PASSWORD@@`, `%PASSWORD%`, `##DB-PASSWORD##`, `~PASSWORD~` */
  enclosed: /^(?:@@\w+@@|%\w+%|~\w+~|##[\w-]+##)$/,
  /** Concourse: `((db.password))` */
  inDoubleParentheses: /^\(\([\w.:/-]+\)\)$/,
  /** `self.password` */
  ownField: /^(?:self|this)\.[\w.]+\W{0,4}$/,
  /** In a template that forgot its braces: `.Values.password` */
  helmValue: /^\.Values\./,
  formatField: /^%[sv]$/,
  /** `os.environ/API_KEY`, `settings.API_KEY`, and a Secret and its key: `db-login/DB_PASSWORD` */
  ofEnvironment: /^[-a-z.]{2,63}[./][A-Z]+(?:_[A-Z0-9]+)+$/,
  /** A Secret and its key: `db-login/adminPassword` */
  keyOfSecret: /^[-a-z]{2,63}\/[a-z][A-Za-z]{1,60}(?:Key|Password|Token|Secret)$/,
  /** A variable in the manner of .NET: `Shop4k__AUTH__KEY` */
  ofSection: /^[A-Z][A-Za-z\d]{1,40}(?:__[A-Z]{2,40}){2,8}$/,
  /** Vector: `SECRET[store.token]` */
  inBackend: /^SECRET\[[\w./-]+\]/,
  /** Spinnaker: `encrypted:k8s!n:db!k:password` */
  inStore: /^encrypted(?:File)?:[-\w]{2,30}!/,
  /** `@secret/redis/password` */
  atPath: /^@[a-z]{2,20}(?:\/[\w.-]+){2,8}$/,
  /** `arn:aws:secretsmanager:`, `gcp:secretmanager:` */
  inCloudStore: /^(?:arn:aws[\w-]{0,9}|gcp):(?:secrets?manager|ssm):/,
  /** `projects/shop/secrets/db` */
  inGoogleProject: /^projects\/[\w-]+\/secrets\//,
  /** `@Microsoft.KeyVault(` */
  ofAppService: /^@Microsoft\.KeyVault\(/,
  /** Jasypt's and Spring's: `ENC(aB1=)`, `{cipher}aB1=` */
  ciphertext: /^(?:ENC\([\w+/=]+\)$|'?\{cipher\})/,
  /** dotenvx's ciphertext: `encrypted:B…` */
  ofDotenvx: /^encrypted:B[\w+/]{100}/,
  /** akv2k8s: `db-password@azurekeyvault` */
  inKeyVault: /^[\w-]{1,127}@azurekeyvault(?:$|\?)/,
  /** `urn:k8s:secret:db:password` */
  urn: /^urn:[\w:.-]+$/,
});

/** Whether a value is a blank for the reader to fill in. */
const isBlank = matcherOf({
  /** `<your password>`, `[api key]`, `{password}` */
  inBrackets: /^(?:<.{1,120}>|\[[A-Za-z_ -]{1,80}\]|\{\w{1,80}\})$/,
  /** `xxx`, `*****`, `...`, `-` */
  masked: /^(?:x{3,}|y{4,}|z{4,}|\*{3,}|\.{3}|-+)$/i,
  /** A token or a key that is cut short for a reader: `eyJhbGci...`, `LS0tLS1CRUdJTi...` */
  cutShort: /^(?:eyJ|LS0t|[\w+/-]{16})[\w+/=.-]{0,200}\.{3}$/,
  /** `sk-...`, `github_pat_...` */
  onlyPrefix: /^(?:[a-z]{2,8}[-_]){1,2}\.{3}$/,
  /** Longer words make a password: `ghp_xxx`, `tskey-auth-xxx` */
  prefixAndMask: /^(?:(?:sk|tskey|github)[-_][a-z]{2,8}|sk|hf|gh[ops]|glpat|xox[bp])[-_]xxx$/,
  /** `on_9B****0v`, `***MASKED***` */
  starredOut: /^(?:[\w-]{1,40}\*{4,40}[\w-]{0,40}|\*{3}\w{1,20}\*{3})$/,
  /** `xxSECRETxx`, `base64encodedxxxxxxxx==` */
  partlyMasked: /^x{2,9}[A-Z_]{3,40}x{2,9}$|^[\w-]{0,60}(?:x{8}|X{8})[\w=-]{0,99}$/,
  /** `-----BEGIN PRIVATE KEY-----\nXXXXXXXX`, `-----BEGIN PRIVATE KEY-----\n<your key>` */
  emptyKey: /^-----BEGIN [A-Z ]{1,40}-----\s{1,80}(?:[xX]{8}|<|\.{3})/,
  /** That of Amazon's manuals: `wJalEXAMPLEKEY` */
  sample: /EXAMPLEKEY$/,
  /** `__PASSWORD__`, `_PASSWORD_` */
  inUnderscores: /^(?:_{2}\w+_{2}|_[A-Z][A-Z_]{2,60}_)$/,
  /** `XXXYYYXXXYYY=` */
  filler: /^(?:X{3}|Y{3}|Z{3}){3,40}={0,2}$/i,
  /** `0000-0000` */
  zeroed: /^0{4,12}(?:-0{4,12}){1,7}$/,
});

/** `MY_SECRET_KEY`, `S3_KEY`, `APP__TOKEN` */
const NAME_OF_VARIABLE = /^(?:[A-Z]{2,}\d{0,2}|S3|K8S)(?:[-_]{1,2}[A-Z]+\d{0,2})+$/;

const isShouted = matcherOf({
  nameOfVariable: NAME_OF_VARIABLE,
  /** With digits after it, it is a default that gets used: `CHANGEME`, `CHANGE_THIS!` */
  request: /^CHANGE[-_]?(?:ME|IT|THIS)(?!\d).*$|^REPLACE[A-Z]+$/,
  /** `PLACEHOLDERPASSWORD`, `SETPASSWORDHERE` */
  runTogether: /^PLACEHOLDER[A-Z]+$|^(?:SET|PUT|ENTER|INSERT)[A-Z]+HERE$/,
  /** `EXAMPLE_DB_PASS1` */
  example: /^EXAMPLE(?:[-_][A-Z]+[a-z]*\d*)+$/,
  /** `GENERATE_HEX_32` */
  instruction: /^GENERATE_[A-Z\d_]+$/,
  /** `PASSWORD` */
  noun: /^(?:SECRET|PASSWORD|TOKEN|MISSING|REQUIRED|EMPTY|FOO|BAR)$/,
});

/** `/run/secrets/db`, `~/.ssh/id_rsa`, `file:///etc/key` */
const FILE_PATH = /^(?:\.{0,2}|~|file:\/{0,2})(?:\/[\w.@-]+){2,16}\/?$/;
/** `./api_key`, `~/.pgpass` */
const FILE_NEARBY = /^(?:\.{1,2}|~)\/[a-z._-]{1,80}$/;
/** Base64 has slashes too. Its last part has a capital, a digit and no dot: `/ab/cD3` */
const RANDOM_LAST_PART = /\/(?=[^/]*[A-Z])(?=[^/]*\d)[^/.]*$/;

/** `/aB1cD/ef` */
const ONLY_BASE64 = /^(?:\/[A-Za-z\d]{1,80}){2,16}\/?$/;

const isBase64 = (value: string): boolean => ONLY_BASE64.test(value) && value.split('/').some(isScrambled);

const isFilePath = (value: string): boolean =>
  FILE_NEARBY.test(value) || (FILE_PATH.test(value) && !RANDOM_LAST_PART.test(value) && !isBase64(value));

/** A bare `changeme` is not here: it is a default that really gets used. */
const REQUEST_WORDS = new Set(
  wordList(`your placeholder redact redacted todo tbd fixme dummy fake insert replace replaced replaceme overridden overriden
    override overwritten patched unused unset notset undefined notdefined`),
);

/** Each stands as words of its own, with no letter before or after. */
const hasRequestPhrase = matcherOf({
  /** `key-xxxx` */
  masked: /(?<![a-z])x{4,}(?![a-z])/i,
  /** `set-me`, `fill in`, `patch_via_ci` */
  setMe: /(?<![a-z])(?:set|fill|update|patch)[-_ ]?(?:me|this|in|by|via)(?![a-z])/i,
  /** `change-me`, `change this` */
  changeMe: /(?<![a-z])change[-_ ](?:me|this|it)(?![a-z])/i,
  /** `changeme-later` */
  changeMeAndMore: /(?<![a-z])changeme[-_ ][a-z]/i,
  /** `replacemeifneeded`, `setthisvalue`, `notarealkey` */
  runTogether: /^(?:replaceme|setthis|setme|notareal)[a-z]+$/i,
  /** `yourpassword`, `yourApiKey` */
  yours: /^your[a-z]+$/i,
  /** `passwordPlaceholder`, `passwordNotUsed` */
  placeholder: /[a-z](?:Placeholder|NotUsed|NotSet)$/,
  /** `ReplaceBeforeDeploy`, `InsertYourAPIKey` */
  inCamelCase: /^(?:[Rr]eplace|[Ii]nsert|[Ee]nter(?!The))(?:[A-Z]{1,4}[a-z]+){2,9}$/,
  /** `not-set`, `not used` */
  notSet: /(?<![a-z])not[-_ ](?:set|used|real|needed|required|applicable)(?![a-z])/i,
  /** `not-a-real-token` */
  notReal: /(?<![a-z])not[-_ ]a[-_ ]real(?![a-z])/i,
  /** `do-not-use`, `sk-noauth`, `no-key-required` */
  ofNoUse: /^(?:sk-)?(?:do[-_ ]not[-_ ]use|no[-_ ]?(?:auth|key)(?:-required)?)$/i,
  /** `from-env`, `from_file` */
  fromPlace: /^from[-_ ](?:env|file|secret|vault)$/i,
  /** `external-secret`, `from-sealed-secrets` */
  fromTool: /^(?:from[-_ ])?(?:external|sealed)[-_ ]secrets?$/i,
  /** `supplied_at_runtime`, `set at deploy time` */
  atLaterTime: /[a-z][-_ ]at[-_ ](?:run|deploy|install|build)[-_ ]?time$/i,
  /** `base64encodedkey`, `base64-encoded-password` */
  inWhichForm: /^base64[-_ ]?encoded[-_ a-z]*$/i,
  /** `user_provided`, `auto-generated` */
  fromElsewhere: /(?<![a-z])(?:user|auto)[-_ ]?(?:provided|supplied|generated)(?![a-z])/i,
  /** `provided-by-platform`, `injected by CI` */
  byOther: /^(?:provided|supplied|injected|generated|managed)[-_ ]by[-_ ][a-z]+$/i,
  /** `generate-a-long-random-token` */
  generateOne: /^generate[-_ ]an?[-_ ][-_ a-z]{1,80}$/i,
  /** `token-here`, `it goes here` */
  goesHere: /(?<![a-z])(?:goes|value|token|key|password|secret)s?[-_ ]here(?![a-z])/i,
});

/** The samples of SQL Server's manual are strong enough to be taken, and get used: `Your_password123`, `yourStrong(!)Password` */
const USABLE_SAMPLE = /^your_?(?:password\d|Strong\W)/i;

/** A default that works, and has a note in it. */
const isDefaultWithNote = matcherOf({
  /** `jwt-secret-change-me` */
  afterNoun: /(?:secret|key|password|token)[-_]change[-_]?(?:me|this|it)$/,
  /** `change-me-in-production`, `key_changethis_in_prod` */
  forProduction: /change[-_]?(?:me|this|it)[-_]in[-_]prod(?:uction)?$/i,
});

/** No word is spelt so, whatever stands beside it: `Xk29fjq8Lm` */
const RANDOM_PART = /[A-Za-z]\d{1,9}[A-Za-z]{1,9}\d{1,9}[A-Za-z]/;
/** After a shorter word, digits make a password, as in "dummy123": `placeholder1` */
const NUMBER_OF_LONG_WORD = /(?<=[a-z]{7})\d{1,2}$/;
/** Courses build an app of that name: `todo_password`, `todo-db-pass` */
const OF_TODO_APP = /^todo[-_](?=(?:[a-z]{2,8}[-_])?(?:pass|secret|pw))/;

function hasRequestWord(value: string): boolean {
  const words = value
    .replace(OF_TODO_APP, '')
    .toLowerCase()
    .split(/[^a-z\d]+/);
  return words.some((word) => REQUEST_WORDS.has(word.replace(NUMBER_OF_LONG_WORD, '')));
}

/** Whether a value asks, in words and in any letter case, to be replaced. */
function isRequest(value: string): boolean {
  if (USABLE_SAMPLE.test(value)) return false;
  if (hasRequestWord(value)) return !RANDOM_PART.test(value) || value === value.toLowerCase();
  return hasRequestPhrase(value) && !isDefaultWithNote(value);
}

/** Whether a value waits for a person to put a credential in its place: `setme`, `XXXXXXXX`, `<your password>` */
export function isLeftToFillIn(value: string): boolean {
  const sample = value.slice(0, SAMPLE_LENGTH);
  return isBlank(sample) || isShouted(sample) || (value.length < FILE_LENGTH && isRequest(value));
}

/** `CHANGEME`, `setme`, `replace-me` */
const BARE_REQUEST = /^(?:change|set|fill|replace)[-_]?(?:me|this)$/i;

/** Whether a value is such a stand-in and can be nothing else, like the name of a Secret or a variable. */
export const isOnlyLeftToFillIn = (value: string): boolean =>
  isLeftToFillIn(value) && (BARE_REQUEST.test(value) || isBlank(value.slice(0, SAMPLE_LENGTH)));

const CANDIDATES = {
  /** `<your password>` */
  blank: /<your[^<>\n]{0,80}>/,
  /** `"change me"` */
  phrase: /(?<=["'])[a-z]{1,20}(?: [a-z]{1,20}){1,4}(?=["'])/,
  /** Not the name of a setting: `REPLACE_ME` */
  word: /(?<![\w-])[\w-]{3,80}(?![\w-]|["']? ?[:=])/,
};
const CANDIDATE = either(Object.values(CANDIDATES), 'gi');

/** It passes for a password under any name that may hold one. */
const ANY_PASSWORD = 'Sesame9';

/** A text as it would be once somebody has put a password in the place of each stand-in. */
export function withStandInsFilled(text: string): string {
  return text.replace(CANDIDATE, (found) => {
    // In a file, `DB_PASSWORD` as a rule says where a value is.
    const isName = NAME_OF_VARIABLE.test(found) && !isRequest(found);
    return isLeftToFillIn(found) && !isName ? ANY_PASSWORD : found;
  });
}

/** No variable is named like these. */
const isNoVariable = matcherOf({
  /** `$k8Tq2mVx7` */
  generated: /^\$(?=\w*[a-z])(?=\w*[A-Z])(?:[A-Za-z]{1,9}\d{1,9}){3}\w{0,200}$/,
  /** People write a dollar for an s: `$ecret123` */
  forLetter: /^\$(?!pass|pw|secret|token|key|arg|user|val)[a-z]{3,40}\d{1,8}$/,
  /** The same in two words, unlike a variable in camel case: `$uperSecret1` */
  forLetterOfFirst: /^\$(?:uper|ecret|ecure|trong|ome)[A-Za-z]{2,40}\d{1,8}$/,
  /** `$Tr0ng!pw` */
  withSymbol: /^\$[A-Za-z]\w{2,40}[!#^]\w{0,40}$/,
});

/** Whether a value that starts with a dollar is a password all the same. */
export const isPasswordWithDollar = (value: string): boolean =>
  isNoVariable(value) || (value.startsWith('$') && !EXPANSION.test(value) && isScrambled(value));

const SHAPES = [isSwitchOrEmpty, isReference, isFilePath];

/** Whether a value stands where a credential will go, or sets an option that is named after one. */
export function isStandIn(value: string): boolean {
  const sample = value.slice(0, SAMPLE_LENGTH);
  return (SHAPES.some((hasShape) => hasShape(sample)) && !isPasswordWithDollar(sample)) || isLeftToFillIn(value);
}
