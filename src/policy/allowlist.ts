import { LRUCache } from 'lru-cache';
import type { Actor } from '../rules/subject.ts';
import { anyOf, type Matcher } from '../text/pattern.ts';
import { DAY } from '../text/time.ts';
import { type AllowlistEntry, type Selector, SELECTORS } from './schema.ts';

/** What entries select on. An absent field cannot be known here. */
export interface Candidate extends Actor {
  readonly namespace?: string;
  readonly name: string;
  readonly builtName?: string;
  /** Relative to the policy file. Only what is read from a file has one. */
  readonly file?: string;
  readonly serviceAccount: string;
  readonly keys: readonly string[];
}

export interface Exemption extends AllowlistEntry {
  /** A condition that patterns cannot express. Only presets have one. */
  readonly when?: (candidate: Candidate) => boolean;
}

export type AllowlistMatch =
  | { readonly outcome: 'none' }
  | { readonly outcome: 'allowed'; readonly reason: string }
  | { readonly outcome: 'expired'; readonly expires: string }
  | { readonly outcome: 'unknown'; readonly selectors: readonly Selector[] };

export type Allowlist = (rule: string, candidate: Candidate, now: number) => AllowlistMatch;

type Test = (matches: Matcher, candidate: Candidate) => boolean | undefined;

const known = (value: string | undefined, matches: Matcher): boolean | undefined =>
  value === undefined ? undefined : value !== '' && matches(value);

/** A file and the folders above it, each in the ways that people write them. */
function foldersOf(file: string): string[] {
  const steps = file.split('/');
  const paths = steps.map((_, index) => steps.slice(0, index + 1).join('/'));
  return paths.flatMap((path) => [path, `${path}/`, `./${path}`, `./${path}/`]);
}

/** Argo CD tracks an Application outside its own namespace as NAMESPACE_NAME, and shows it as NAMESPACE/NAME. */
function spellingsOf(app: string, source = 'argocd'): string[] {
  return source === 'argocd' ? [app.replace('_', '/'), app.replace('/', '_')] : [app];
}

const SELECTOR_TESTS: Record<Selector, Test> = {
  namespaces: (matches, { namespace }) => known(namespace, matches),
  names: (matches, { name, builtName }) => matches(name) || (builtName !== undefined && matches(builtName)),
  paths: (matches, { file }) => file !== undefined && foldersOf(file).some(matches),
  users: (matches, { user }) => known(user, matches),
  groups: (matches, { groups }) => groups?.some(matches),
  sources: (matches, { source }) => known(source, matches),
  apps: (matches, { app, source }) => known(app, (name) => spellingsOf(name, source).some(matches)),
  serviceAccounts: (matches, { serviceAccount }) => known(serviceAccount, matches),
  keys: (matches, { keys }) => keys.length > 0 && keys.every(matches),
};

/** The instant at which an entry stops matching. */
export function lapseOf({ expires }: Pick<AllowlistEntry, 'expires'>): number {
  return expires === undefined ? Infinity : Date.parse(expires) + DAY;
}

interface Compiled {
  readonly entry: Exemption;
  readonly lapse: number;
  readonly inNamespace: Matcher;
  readonly conditions: readonly { selector: Selector; test: Test; matches: Matcher }[];
}

function compile(entry: Exemption): Compiled {
  const conditions = SELECTORS.filter((selector) => entry[selector]).map((selector) => ({
    selector,
    test: SELECTOR_TESTS[selector],
    matches: anyOf(entry[selector]),
  }));
  return { entry, lapse: lapseOf(entry), inNamespace: anyOf(entry.namespaces ?? ['*']), conditions };
}

const MAX_SHORTLISTS = 5000;
const MAX_SHORTLISTED_ENTRIES = 1_000_000;

/** Room for a rule's id and a real namespace. A longer key comes from a forged review, and is not worth memory. */
const MAX_KEY_LENGTH = 100;

const NONE: AllowlistMatch = { outcome: 'none' };

function evaluate({ entry, lapse, conditions }: Compiled, candidate: Candidate, now: number): AllowlistMatch {
  const unknown: Selector[] = [];
  for (const { selector, test, matches } of conditions) {
    const result = test(matches, candidate);
    if (result === false) return NONE;
    if (result === undefined) unknown.push(selector);
  }
  if (entry.when?.(candidate) === false) return NONE;
  if (now >= lapse) return unknown.length > 0 ? NONE : { outcome: 'expired', expires: entry.expires ?? '' };
  return unknown.length > 0 ? { outcome: 'unknown', selectors: unknown } : { outcome: 'allowed', reason: entry.reason };
}

export function compileAllowlist(entries: readonly Exemption[]): Allowlist {
  const all = entries.map(compile);
  // Writes keep coming from the same few namespaces, and most entries can be ruled out by that alone.
  const shortlists = new LRUCache<string, readonly Compiled[]>({
    max: MAX_SHORTLISTS,
    maxSize: MAX_SHORTLISTED_ENTRIES,
    sizeCalculation: (found) => found.length + 1,
  });

  function shortlist(rule: string, namespace: string | undefined): readonly Compiled[] {
    const key = namespace === undefined ? rule : `${rule} ${namespace}`;
    const cached = shortlists.get(key);
    if (cached) return cached;
    const found = all.filter(
      ({ entry, inNamespace }) => entry.rules.includes(rule) && (namespace === undefined || inNamespace(namespace)),
    );
    if (key.length <= MAX_KEY_LENGTH) shortlists.set(key, found);
    return found;
  }

  return (rule, candidate, now) => {
    let nearMiss = NONE;
    for (const compiled of shortlist(rule, candidate.namespace)) {
      const match = evaluate(compiled, candidate, now);
      if (match.outcome === 'allowed') return match;
      if (nearMiss === NONE) nearMiss = match;
    }
    return nearMiss;
  };
}
