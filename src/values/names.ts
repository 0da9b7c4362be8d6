/** Stands in any output for a name that may be a value. */
export const WITHHELD = '(withheld)';

/** Words that mix letters and digits by right. */
const NUMERONYMS = /k[38]s|e2e|i18n|2fa|[a-z]+4j|x509|ec2|sha\d+|md5|base64|p12|auth0|oauth2/gi;
const SHORT_NUMERONYMS = /(?:[Ss]3|[RBVv]\d)(?![a-z])/g;
const TOKEN_PREFIX =
  /^(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|[sr]k[_-](?:live|test|proj|ant)|hvs\.|npm_|dop_v1_|AKIA|ASIA|AGE-SECRET-KEY-1|eyJ)[\w.-]{14}/;

/** Zero bytes make runs of capitals, which pass for words. No name is that long with so few small letters. */
const isBase64Line = (run: string): boolean => run.length >= 32 && run.replace(/[a-z]/g, '').length > run.length / 3;

/** Whether letters and digits alternate faster than words do. */
function isScrambled(run: string): boolean {
  if (run.length < 16 && !/[A-Z]/.test(run)) return false;
  const rest = run.replace(NUMERONYMS, '').replace(SHORT_NUMERONYMS, '');
  const words = rest.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g)?.length ?? 0;
  const mixed = /[a-z]/.test(rest) && /[A-Z]/.test(rest) && /\d/.test(rest);
  if (mixed)
    return (
      words >= 3 &&
      (rest.length / words < (rest.length >= 12 ? 3.2 : 2.1) || isBase64Line(rest)) &&
      !/^[a-z]+(?:[A-Z][a-z]{2,})+\d$/.test(rest)
    );
  return rest.length >= 16 && rest.length / words < 3.2;
}

function looksLikeValue(name: string): boolean {
  return TOKEN_PREFIX.test(name) || name.split(/[^A-Za-z0-9]+/).some(isScrambled);
}

/** A slip of indentation turns a value into a key. So a key is shown only if Kubernetes would take it and it reads like one. */
export function showKey(key: string): string {
  return /^[-.\w]{1,253}$/.test(key) && !looksLikeValue(key) ? key : WITHHELD;
}

/** The name of a field, a label, an annotation or a type, which may have a domain before it. */
export function showField(name: string): string {
  return showKey(name.replace(/^[-a-z0-9]+\.[-a-z0-9.]+\//, '')) === WITHHELD || name.length > 317 ? WITHHELD : name;
}

/** Real names often end in a hash, so only one that is nothing else counts as a value. */
export function showName(name: string): string {
  const valid = /^(?:[a-z0-9][-a-z0-9.]{0,252})?$/.test(name);
  return valid && !TOKEN_PREFIX.test(name) && (/[-.]/.test(name) || !isScrambled(name)) ? name : WITHHELD;
}

/** Kubernetes lets roles and their bindings have nearly any name. */
export function showRbacName(name: string): string {
  return /^[^/%]{0,253}$/.test(name) && !looksLikeValue(name) ? name : WITHHELD;
}
