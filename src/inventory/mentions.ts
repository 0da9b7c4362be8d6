// Finds the Secrets that an object of any kind names. Only names of Secrets that exist are kept, so never a value.
import type { Contents, Reference } from '../kinds/kind.ts';
import { type Fields, fieldsAt, isFields } from '../text/fields.ts';
import { groupBy } from '../text/groups.ts';
import { anyOf, type Matcher } from '../text/pattern.ts';
import { either, matcherOf } from '../text/regex.ts';
import { type Path, wordList } from '../text/words.ts';
import type { SecretIndex, IndexedSecret } from './secret-index.ts';

interface Candidate {
  readonly name: string;
  readonly namespace?: string;
  readonly key?: string;
  readonly path: Path;
  /**
   * - `field`: the value of a field that is meant for a Secret's name.
   * - `pair`: a name and a key, in a field that does not say of what.
   * - `mention`: a word in any other text.
   */
  readonly form: 'field' | 'pair' | 'mention';
}

/** `tlsSecret`, `secretName`, `passwordSecretKeyRef`, `certificateRefs` */
const SECRET_FIELD = /secret(?:s|-?names?|(?:key)?(?:refs?|selector))?$|^certificateRefs$/i;

/** Whether all below a field is about something that is no Secret. */
const isAboutSomethingElse = matcherOf({
  /** `configMapRef`, `secretStoreRef` */
  otherKind: /configmap|storeRef$/i,
  /** `matchLabels`, `roleRef` */
  otherUse: /^(?:labels|matchLabels|remoteRef|ignoreDifferences|roleRef|subjects)$/i,
});

/** The text and the `name` of these fields are something else's, but a Secret may be named further down, as in `image.pullSecrets`. */
const hasOtherName = anyOf(
  wordList(`*ontainers serviceAccount serviceAccountName serviceAccountRef env volumes volumeMounts image kind apiVersion
    backendRefs service ports targetPort`),
);

/** Whether a tool keeps its own records in an annotation. A name there is no use of the Secret. */
const isToolsRecord = anyOf(
  wordList(`kubectl.kubernetes.io/* meta.helm.sh/* argocd.argoproj.io/* kapp.k14s.io/* objectset.rio.cattle.io/*
    *reloader.stakater.com* secretgate/*`),
);

const INJECTS_CA = 'cert-manager.io/inject-ca-from-secret';

/** In a workload only these are searched, since its own parser reads all else. */
const FREE_TEXT_FIELDS = new Set(['args', 'command', 'value', 'annotations']);

const MAX_DEPTH = 40;

/** A name, with any namespace before it: `db-credentials`, `shop/db-credentials` */
const NAME = /(?:([a-z0-9][-a-z0-9]{0,62})\/)?([a-z0-9][-a-z0-9.]{0,252})/g;

/** A Service often has the name of its Secret, so addresses are passed over. */
const ADDRESSES = {
  /** `https://shop`, `grpc://shop` */
  service: /\b(?:https?|tcp|grpc):\/\/[^\s/"']{1,512}/,
  /** `postgres://db`, `amqps://queue` */
  store: /\b(?:redis|postgres(?:ql)?|mysql|mongodb|amqps?):\/\/[^\s/"']{1,512}/,
  /** `db:5432` */
  hostAndPort: /(?<![\w.-])[\w.-]{1,253}:\d{2,5}\b/,
};
const ADDRESS = either(Object.values(ADDRESSES), 'g');

const textOf = (value: unknown): string | undefined => (typeof value === 'string' && value !== '' ? value : undefined);

/** Whether a key of a mapping, which stands in `field`, is known to be about something that is no Secret. */
function namesSomethingElse(key: string, field: string, mapping: Fields): boolean {
  if (field === 'annotations') return isToolsRecord(key);
  if (field === 'metadata') return key !== 'annotations';
  if (key === 'name') return hasOtherName(field) || mapping.kind !== undefined;
  if (field === 'selector' || (field !== 'data' && hasOtherName(key))) return typeof mapping[key] === 'string';
  // Rules at the top are a role's, which its own parser reads. Further down they are an Ingress's or a custom resource's.
  if (key === 'rules') return field === '';
  return field !== 'data' && isAboutSomethingElse(key) && !SECRET_FIELD.test(key);
}

/** `secretName` goes with `secretNamespace`, `csi-secret-name` with `csi-secret-namespace`, and `secret` with `secretNamespace`. */
function namespaceFieldFor(field: string): string {
  return /name$/i.test(field) ? `${field}space` : `${field}Namespace`;
}

class Finder {
  readonly candidates: Candidate[] = [];
  /** Every word of the object, since one that names a namespace says where a bare name may point. */
  readonly words = new Set<string>();
  readonly #index: SecretIndex;
  readonly #onlyFreeText: boolean;

  constructor(index: SecretIndex, onlyFreeText: boolean) {
    this.#index = index;
    this.#onlyFreeText = onlyFreeText;
  }

  visit(value: unknown, path: Path, field: string, siblings: Fields): void {
    if (path.length > MAX_DEPTH) return;
    if (typeof value === 'string') this.#text(value, path, field, siblings);
    else if (Array.isArray(value))
      value.forEach((item: unknown, index) => this.visit(item, [...path, index], field, siblings));
    else if (isFields(value)) this.#mapping(value, path, field);
  }

  #mapping(value: Fields, path: Path, field: string): void {
    const name = textOf(value.name);
    const namespace = textOf(value.namespace);
    const key = textOf(value.key);
    const isSecret = value.kind === 'Secret' || (value.kind === undefined && SECRET_FIELD.test(field));
    if (name && (isSecret || key) && !this.#onlyFreeText)
      this.candidates.push({ name, namespace, key, path, form: isSecret ? 'field' : 'pair' });
    for (const [inner, item] of Object.entries(value))
      if (!namesSomethingElse(inner, field, value)) this.visit(item, [...path, inner], inner, value);
  }

  #text(value: string, path: Path, field: string, siblings: Fields): void {
    if (this.#onlyFreeText && !path.some((step) => FREE_TEXT_FIELDS.has(String(step)))) return;
    const isField =
      field === INJECTS_CA || (SECRET_FIELD.test(field) && !path.includes('annotations') && path[0] !== 'data');
    const namespace = isField ? textOf(siblings[namespaceFieldFor(field)]) : undefined;
    if (/namespace$/i.test(field)) this.words.add(value);
    else if (isField && `${value}${namespace ?? ''}`.includes('${')) this.#template(value, namespace, path);
    else this.#names(value, path, isField, namespace);
  }

  #names(value: string, path: Path, isField: boolean, namespace: string | undefined): void {
    const exists = (name: string): boolean => this.#index.named(name).length > 0;
    for (const [found, prefix, dotted = ''] of value.replace(ADDRESS, ' ').matchAll(NAME)) {
      const name = dotted.replace(/(?<![-.])[-.]+$/, '');
      const isEntireValue = found === value;
      const form = isField && isEntireValue ? 'field' : 'mention';
      this.words.add(name);
      // As in NAMESPACE/NAME.
      if (prefix && exists(name)) this.candidates.push({ name, namespace: prefix, path, form });
      // In a longer text, such as a file's path, what stands before the slash need not be a namespace.
      if ((!prefix || !isEntireValue) && exists(name)) this.candidates.push({ name, namespace, path, form });
      // As in NAME/KEY.
      if (prefix && !isField && exists(prefix)) this.candidates.push({ name: prefix, path, form: 'mention' });
    }
  }

  /** A StorageClass fills in the name for each volume. */
  #template(name: string, namespace: string | undefined, path: Path): void {
    const matcher = (template = '*'): Matcher => anyOf([template.replace(/\$\{[^}]*\}/g, '*')]);
    const isName = matcher(name);
    const isNamespace = matcher(namespace);
    for (const secret of this.#index.all())
      if (isName(secret.name) && isNamespace(secret.namespace))
        this.candidates.push({ name: secret.name, namespace: secret.namespace, path, form: 'mention' });
  }
}

/** The Secrets that a candidate may mean. `home` is the object's namespace, and `words` are all its words. */
function secretsMeant(
  { name, namespace }: Candidate,
  home: string,
  words: ReadonlySet<string>,
  index: SecretIndex,
): readonly IndexedSecret[] {
  if (namespace !== undefined) return index.definitionsOf({ namespace, name });
  // A bare name may point into any namespace that the object names, or into any at all if the object has none.
  return index.named(name).filter((secret) => secret.namespace === home || home === '' || words.has(secret.namespace));
}

function referencesOf(candidate: Candidate, home: string, words: ReadonlySet<string>, index: SecretIndex): Reference[] {
  const { namespace = home, key, path, form } = candidate;
  return secretsMeant(candidate, home, words, index).map((secret): Reference => {
    const hasKey = key !== undefined && secret.keys.includes(key);
    const isSure = secret.namespace === namespace && (form === 'field' || (form === 'pair' && hasKey));
    return {
      how: form === 'mention' ? 'mention' : 'field',
      name: secret.name,
      namespace: secret.namespace,
      // The Secret's own string is kept, and not one that was cut from the object.
      keys: hasKey ? secret.keys.filter((own) => own === key) : undefined,
      possible: !isSure,
      path,
    };
  });
}

/** A controller may look for a bare name in a namespace of its own. A field that finds its Secret at home means that one. */
function farReferenceOf({ name, namespace, form, path }: Candidate, home: string, index: SecretIndex): Reference[] {
  const [secret] = index.named(name);
  const isFoundAtHome = form === 'field' && index.definitionsOf({ namespace: home, name }).length > 0;
  if (!secret || namespace !== undefined || home === '' || isFoundAtHome) return [];
  return [{ how: 'mention', name: secret.name, anywhere: true, possible: true, path }];
}

/** Of the references to one Secret: the first sure one for each key, or else the first of all. */
function withoutRepeats(references: readonly Reference[]): Reference[] {
  const sure = references.filter(({ possible }) => !possible);
  if (sure.length === 0) return references.slice(0, 1);
  return [...groupBy(sure, ({ keys }) => keys?.[0]).values()].flatMap((same) => same.slice(0, 1));
}

/** The references of an object, beyond those that the parser of its kind has found. `known` is that parser's result. */
export function mentionsIn(
  object: unknown,
  home: string,
  known: Contents | undefined,
  index: SecretIndex,
): Reference[] {
  const finder = new Finder(index, known?.type === 'workload');
  // GitOps tools list what they have applied in their status, which is no use of it.
  const { status, ...rest } = fieldsAt(object);
  finder.visit(rest, [], '', {});
  if (known === undefined) {
    const aboutSecrets = Object.entries(fieldsAt(status)).filter(([key]) => /secret/i.test(key));
    finder.visit(Object.fromEntries(aboutSecrets), ['status'], 'status', {});
  }
  const found = finder.candidates.flatMap((candidate) => referencesOf(candidate, home, finder.words, index));
  const parsed = new Set(known?.references.map(({ namespace = home, name }) => `${namespace}/${name}`));
  const bySecret = groupBy(found, ({ namespace = '', name }) => `${namespace}/${name}`);
  const near = [...bySecret].flatMap(([secret, references]) => (parsed.has(secret) ? [] : withoutRepeats(references)));
  const parsedNames = new Set(known?.references.map(({ name }) => name));
  const far = finder.candidates
    .filter(({ name }) => !parsedNames.has(name))
    .flatMap((candidate) => farReferenceOf(candidate, home, index));
  return [...near, ...new Map(far.map((reference) => [reference.name, reference])).values()];
}
