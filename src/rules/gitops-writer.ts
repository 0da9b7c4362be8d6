import { and, or } from '../cel/expression.ts';
import { CHANGES_DATA, HAS_DATA } from '../cel/request.ts';
import { IS_FROM_GITOPS } from '../gitops/attribution.ts';
import { flux, resourceSetOf } from '../gitops/sources/flux.ts';
import { builtInSource } from '../gitops/sources/index.ts';
import { MAY_BE_DERIVED, SOURCE_IS_UNDECIDED } from '../gitops/writer.ts';
import { type Undecrypted, undecryptedOf } from '../kinds/kustomization.ts';
import { quote } from '../text/words.ts';
import { holdsStandIn, isCredential } from '../values/credential.ts';
import { namedKeys } from '../values/naming.ts';
import type { RuleFilter, RuleSelector, Violation } from './rule.ts';
import type { SecretWrite } from './subject.ts';

export const GITOPS_SELECTORS: readonly RuleSelector[] = ['users', 'groups', 'sources', 'apps', 'keys'];

/** The subject of a sentence, such as `Argo CD app "shop"`. */
export function writerOf({ place, metadata, actor: { source = '', app } }: SecretWrite): string {
  if (place === 'check') return 'the manifest';
  const builtIn = builtInSource(source);
  if (!builtIn) return `GitOps source ${quote(source)}`;
  const noun = builtIn === flux && resourceSetOf(metadata) ? 'ResourceSet' : builtIn.appNoun;
  return app ? `${builtIn.title} ${noun} ${quote(app)}` : builtIn.title;
}

export function undecrypted({ gitops, metadata }: SecretWrite): Undecrypted | undefined {
  return undecryptedOf(gitops?.decryption, metadata);
}

/** The keys that a GitOps source writes through one of the two fields, as far as the traces show. */
export function keysGivenAs(field: 'data' | 'stringData', { gitops }: SecretWrite): string[] {
  return gitops?.keys.filter((key) => gitops.stringDataKeys.has(key) === (field === 'stringData')) ?? [];
}

/** Every value that a GitOps source writes. The rules that share this are evaluated once. */
export const GITOPS_FILTER: RuleFilter = {
  writes: and(CHANGES_DATA, IS_FROM_GITOPS),
  creates: and(HAS_DATA, IS_FROM_GITOPS),
  undecided: and(HAS_DATA, or(SOURCE_IS_UNDECIDED, MAY_BE_DERIVED)),
  failsClosed: true,
};

/** How many values of one Secret are looked into, at most, so that no review takes long. */
export const MAX_KEYS_JUDGED = 500;

const bytesOf = (key: string, { secret }: SecretWrite): Buffer => Buffer.from(secret.data.get(key) ?? '', 'base64');

/** A key past `MAX_KEYS_JUDGED` counts as a credential. */
function credentialsAmong(keys: readonly string[], subject: SecretWrite): string[] {
  return keys.filter((key, index) => index >= MAX_KEYS_JUDGED || isCredential(key, bytesOf(key, subject)));
}

/** A stand-in in a file may yet be replaced on its way to the cluster. */
function standInsAmong(keys: readonly string[], subject: SecretWrite): string[] {
  if (subject.place === 'check') return [];
  return keys.slice(0, MAX_KEYS_JUDGED).filter((key) => holdsStandIn(key, bytesOf(key, subject)));
}

const NO_CREDENTIAL =
  'Nothing there looks like a credential. Use a ConfigMap, turn on the preset plain-configuration, or add an allowlist entry.';

/** The cause, and the way out, which advises rotation only for credentials. `remedy` says how to deliver a credential. */
export function aboutValues(
  keys: readonly string[],
  subject: SecretWrite,
  causeOf: (named: string) => string,
  remedy: string,
): Pick<Violation, 'cause' | 'credentialKeys' | 'standInKeys' | 'fix' | 'generalFix'> {
  const credentialKeys = credentialsAmong(keys, subject);
  const flagged = new Set(credentialKeys);
  const standInKeys = standInsAmong(
    keys.filter((key) => !flagged.has(key)),
    subject,
  );
  const about = { cause: causeOf(namedKeys(keys, [...credentialKeys, ...standInKeys])), credentialKeys, standInKeys };
  const standIns =
    standInKeys.length > 0
      ? [`A stand-in has been left in ${namedKeys(standInKeys)}, where anybody could guess it.`]
      : [];
  if (credentialKeys.length === 0)
    return {
      ...about,
      fix: standInKeys.length > 0 ? [...standIns, remedy].join(' ') : NO_CREDENTIAL,
    };
  const rotate =
    credentialKeys.length === 1 ? 'If that value is in Git, rotate it.' : 'If those values are in Git, rotate them.';
  return {
    ...about,
    fix: [...onlyTheseAreCredentials({ keys, credentialKeys }), rotate, ...standIns, remedy].join(' '),
    generalFix: `If a value is in Git, rotate it. ${remedy}`,
  };
}

/** A sentence that names the credentials, if some keys hold one and others do not. */
export function onlyTheseAreCredentials({
  keys = [],
  credentialKeys = [],
}: Pick<Violation, 'keys' | 'credentialKeys'>): string[] {
  if (credentialKeys.length === 0 || credentialKeys.length === keys.length) return [];
  const look = credentialKeys.length === 1 ? 'looks like a credential' : 'look like credentials';
  return [`Only ${namedKeys(credentialKeys)} ${look}.`];
}
