// Finds the Secrets that an object of any kind names. Only names of Secrets that exist are kept, so never a value.
import type { Contents, Reference } from '../kinds/kind.ts';
import { type Fields, fieldsAt, isFields } from '../text/fields.ts';
import { groupBy } from '../text/groups.ts';
import { anyOf, type Matcher } from '../text/pattern.ts';
import type { Path } from '../text/words.ts';
import type { SecretIndex } from './inventory.ts';

interface Candidate {
  readonly name: string;
  readonly namespace?: string;
  readonly key?: string;
  readonly path: Path;
  /** `pair`: a name and a key, in a field that does not say of what. */
  readonly form: 'field' | 'pair' | 'mention';
}

const SECRET_FIELD = /secret(?:s|-?names?|(?:key)?(?:refs?|selector))?$|^certificateRefs$/i;
const OTHER_FIELD = /configmap|storeRef$|^(?:labels|matchLabels|remoteRef|ignoreDifferences|roleRef|subjects)$/i;
/** Their text and their `name` are something else's, but a Secret may be named further down, as in `image.pullSecrets`. */
const OTHER_NAME =
  /ontainers$|^serviceAccount(?:Name|Ref)?$|^(?:env|volumes|volumeMounts|image|kind|apiVersion|backendRefs|service|ports|targetPort)$/;
const OWN_ANNOTATION =
  /^(?:kubectl\.kubernetes\.io|meta\.helm\.sh|argocd\.argoproj\.io|kapp\.k14s\.io|objectset\.rio\.cattle\.io)\/|reloader\.stakater\.com/;
const INJECTS_CA = 'cert-manager.io/inject-ca-from-secret';
/** In a workload, all else is read by its own parser. */
const FREE_TEXT = /^(?:args|command|value|annotations)$/;
const MAX_DEPTH = 40;
const NAME = /(?:([a-z0-9][-a-z0-9]{0,62})\/)?([a-z0-9][-a-z0-9.]{0,252})/g;

/** A Service often has the name of its Secret. */
const ADDRESS =
  /\b(?:https?|redis|postgres(?:ql)?|mysql|mongodb|amqps?|tcp|grpc):\/\/[^\s/"']{1,512}|(?<![\w.-])[\w.-]{1,253}:\d{2,5}\b/g;

const textOf = (value: unknown): string | undefined => (typeof value === 'string' && value !== '' ? value : undefined);

/** Whether a key of a mapping, which stands in `field`, is known to be about something that is no Secret. */
function namesSomethingElse(key: string, field: string, mapping: Fields): boolean {
  if (field === 'annotations') return OWN_ANNOTATION.test(key);
  if (field === 'metadata') return key !== 'annotations';
  if (key === 'name') return OTHER_NAME.test(field) || mapping.kind !== undefined;
  if (field === 'selector' || (field !== 'data' && OTHER_NAME.test(key))) return typeof mapping[key] === 'string';
  // At the top they are a role's, and further down an Ingress's or a custom resource's.
  if (key === 'rules') return field === '';
  return field !== 'data' && OTHER_FIELD.test(key) && !SECRET_FIELD.test(key);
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
    const [name, namespace, key] = [textOf(value.name), textOf(value.namespace), textOf(value.key)];
    const isSecret = value.kind === 'Secret' || (value.kind === undefined && SECRET_FIELD.test(field));
    if (name && (isSecret || key) && !this.#onlyFreeText)
      this.candidates.push({ name, namespace, key, path, form: isSecret ? 'field' : 'pair' });
    for (const [inner, item] of Object.entries(value))
      if (!namesSomethingElse(inner, field, value)) this.visit(item, [...path, inner], inner, value);
  }

  #text(value: string, path: Path, field: string, siblings: Fields): void {
    if (this.#onlyFreeText && !path.some((step) => FREE_TEXT.test(String(step)))) return;
    const isField =
      field === INJECTS_CA || (SECRET_FIELD.test(field) && !path.includes('annotations') && path[0] !== 'data');
    // secretName goes with secretNamespace, and ...-secret-name with ...-secret-namespace.
    const namespace = isField
      ? textOf(siblings[/name$/i.test(field) ? `${field}space` : `${field}Namespace`])
      : undefined;
    if (/namespace$/i.test(field)) this.words.add(value);
    else if (isField && `${value}${namespace ?? ''}`.includes('${')) this.#template(value, namespace, path);
    else this.#names(value, path, isField, namespace);
  }

  #names(value: string, path: Path, isField: boolean, namespace: string | undefined): void {
    const exists = (name: string): boolean => this.#index.named(name).length > 0;
    for (const [whole, before, dotted = ''] of value.replace(ADDRESS, ' ').matchAll(NAME)) {
      const name = dotted.replace(/[-.]+$/, '');
      const form = isField && whole === value ? 'field' : 'mention';
      this.words.add(name);
      if (before && exists(name)) this.candidates.push({ name, namespace: before, path, form });
      if ((!before || whole !== value) && exists(name)) this.candidates.push({ name, namespace, path, form });
      // As in NAME/KEY.
      if (before && !isField && exists(before)) this.candidates.push({ name: before, path, form: 'mention' });
    }
  }

  /** A StorageClass fills in the name for each volume. */
  #template(name: string, namespace: string | undefined, path: Path): void {
    const matcher = (template = '*'): Matcher => anyOf([template.replace(/\$\{[^}]*\}/g, '*')]);
    const [isName, isNamespace] = [matcher(name), matcher(namespace)];
    for (const secret of this.#index.all())
      if (isName(secret.name) && isNamespace(secret.namespace))
        this.candidates.push({ name: secret.name, namespace: secret.namespace, path, form: 'mention' });
  }
}

/** The references of an object, beyond those that the parser of its kind has `known`. */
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
  if (known === undefined)
    finder.visit(
      Object.fromEntries(Object.entries(fieldsAt(status)).filter(([key]) => /secret/i.test(key))),
      ['status'],
      'status',
      {},
    );
  const found = finder.candidates.flatMap(({ name, namespace, key, path, form }) =>
    index.named(name).flatMap((secret): Reference[] => {
      const meant = secret.namespace === (namespace ?? home);
      if (!meant && (namespace !== undefined || (home !== '' && !finder.words.has(secret.namespace)))) return [];
      const keys = secret.keys.filter((own) => own === key);
      const sure = meant && (form === 'field' || (form === 'pair' && keys.length > 0));
      const how = form === 'mention' ? form : 'field';
      return [
        {
          how,
          name: secret.name,
          namespace: secret.namespace,
          keys: keys.length > 0 ? keys : undefined,
          possible: !sure,
          path,
        },
      ];
    }),
  );
  const taken = new Set(known?.references.map(({ name }) => `${home}/${name}`));
  const bySecret = groupBy(found, ({ namespace = '', name }) => `${namespace}/${name}`);
  return [...bySecret].flatMap(([secret, same]) => {
    if (taken.has(secret)) return [];
    const sure = groupBy(
      same.filter(({ possible }) => !possible),
      ({ keys }) => keys?.[0],
    );
    return (sure.size > 0 ? [...sure.values()] : [same]).flatMap((group) => group.slice(0, 1));
  });
}
