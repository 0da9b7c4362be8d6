// Repositories in which one object takes a way of overlays and components to Flux or Argo CD.
import { dirname, join, relative } from 'node:path';
import { kustomization, objectOf } from '../harness/manifests.ts';

const COMPONENT = { apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component' };
const DATA = { host: 'ZGI=' };
const NAMESPACES = ['shop', 'dev'];

const storeOf = (name) => ({ secretStoreRef: { kind: 'ClusterSecretStore', name } });
const sometimes = (random, odds, value) => (random.oneIn(odds) ? value : undefined);
const someNamespace = (random, odds) => sometimes(random, odds, random.pick(NAMESPACES));

function objectFor(random) {
  const metadata = { name: 'db', namespace: someNamespace(random, 2) };
  const spec = { ...storeOf(random.pick(['vault', 'own'])), dataFrom: [{ extract: { key: 'db' } }] };
  return random.oneIn(2)
    ? { apiVersion: 'external-secrets.io/v1', kind: 'ExternalSecret', metadata, spec }
    : { apiVersion: 'v1', kind: 'Secret', metadata, data: sometimes(random, 2, DATA) };
}

function patchOf(random, { apiVersion, kind }) {
  const head = { apiVersion, kind, metadata: { name: 'db' } };
  const [field, value] = kind === 'Secret' ? ['data', DATA] : ['spec', storeOf(random.pick(['vault', 'own']))];
  const [[key, inner]] = Object.entries(value);
  return random.pick([
    { ...head, [field]: value },
    [kind === 'Secret' ? { op: 'add', path: '/data', value } : { op: 'add', path: `/spec/${key}`, value: inner }],
    [{ op: 'add', path: '/metadata/namespace', value: random.pick(NAMESPACES) }],
    [{ op: 'add', path: '/metadata/labels', value: { team: 'a' } }],
    { ...head, $patch: 'delete' },
  ]);
}

class Repository {
  files = {};
  #folders = 0;

  constructor(random) {
    this.random = random;
    this.object = objectFor(random);
  }

  /** Each stands alone in a plain folder, which may be applied in its place. */
  newFolder() {
    return `f${this.#folders++}/app`;
  }

  inlinePatches(odds) {
    const { random, object } = this;
    const target = random.pick([{ kind: object.kind }, { name: 'db' }]);
    return sometimes(random, odds, [{ target, patch: JSON.stringify(patchOf(random, object)) }]);
  }

  /** Copies a name from an object of the kustomization's own. */
  #replacement() {
    const { random, object } = this;
    const isStore = object.kind === 'ExternalSecret' && random.oneIn(2);
    const to = isStore ? 'spec.secretStoreRef.name' : 'metadata.namespace';
    const name = `settings-${this.#folders++}`;
    const literals = [`name=${random.pick(isStore ? ['vault', 'own'] : NAMESPACES)}`];
    const targets = [{ select: { kind: object.kind }, fieldPaths: [to], options: { create: true } }];
    return {
      configMapGenerator: [{ name, literals }],
      replacements: [{ source: { name, fieldPath: 'data.name' }, targets }],
    };
  }

  #patches(folder) {
    const [{ patch } = {}] = this.inlinePatches(3) ?? [];
    if (!patch) return {};
    if (this.random.oneIn(5)) return this.#replacement();
    const field = patch.startsWith('[') && this.random.oneIn(3) ? 'patchesJson6902' : 'patches';
    const aim = { kind: this.object.kind, name: 'db' };
    if (this.random.oneIn(2)) return { [field]: [{ target: aim, patch }] };
    this.files[`${folder}/patch.yaml`] = patch;
    return { [field]: [{ target: aim, path: 'patch.yaml' }] };
  }

  /** The paths of `components`, with others around them that only change things. */
  componentsFrom(folder, components = []) {
    const others = Array.from({ length: this.random.pick([0, 0, 0, 1, 2]) }, () =>
      this.kustomization(this.newFolder(), COMPONENT, true),
    );
    return this.random.shuffled([...components, ...others]).map((path) => relative(folder, path));
  }

  kustomization(folder, { resources = [], components, ...fields }, isLeaf = false) {
    this.files[`${folder}/kustomization.yaml`] = {
      ...fields,
      ...this.#patches(folder),
      namespace: someNamespace(this.random, 3),
      namePrefix: sometimes(this.random, 6, 'p-'),
      labels: [{ pairs: { app: 'shop' } }],
      resources: resources.map((path) => relative(folder, path)),
      components: isLeaf ? [] : this.componentsFrom(folder, components),
    };
    return folder;
  }

  /** Returns what it amends the folder's kustomization with, as both tools do. */
  applier(name, path, added) {
    const { random } = this;
    const isBuilt = `${path}/kustomization.yaml` in this.files;
    const [namespace, patches] = [someNamespace(random, 3), this.inlinePatches(5)];
    const amends = { namespace, patches, components: this.componentsFrom(path, added) };
    if (!isBuilt || random.oneIn(2)) {
      const spec = { path, targetNamespace: namespace, patches, components: amends.components };
      this.files[`clusters/${name}.yaml`] = kustomization('flux-system', name, spec);
      return { path, amends };
    }
    const destination = { namespace: random.pick(NAMESPACES) };
    const spec = { source: { path, kustomize: amends }, destination };
    this.files[`clusters/${name}.yaml`] = objectOf('argoproj.io/v1alpha1', 'Application', 'argocd', name, { spec });
    return { path, amends, defaultNamespace: destination.namespace };
  }
}

/** `applied`: each folder that reaches the cluster. One without `amends` is applied by something outside the files. */
export function routesOf(random) {
  const repository = new Repository(random);
  const { files, object } = repository;
  const base = repository.newFolder();
  const isGenerated = object.data !== undefined && random.oneIn(3);
  if (!isGenerated) files[`${base}/db.yaml`] = object;
  const own = isGenerated
    ? { secretGenerator: [{ ...object.metadata, literals: ['host=db'], options: { disableNameSuffixHash: true } }] }
    : { resources: [join(base, 'db.yaml')] };

  const layers = [];
  for (let fields = own, folder = base; layers.length === 0 || (layers.length < 3 && random.oneIn(2));) {
    const isComponent = random.oneIn(4);
    layers.push({
      folder: repository.kustomization(folder, { ...fields, ...(isComponent && COMPONENT) }),
      isComponent,
    });
    fields = isComponent ? { components: [folder] } : { resources: [folder] };
    folder = repository.newFolder();
  }

  const isByHand = !layers.at(-1).isComponent && random.oneIn(3);
  const chosen = [layers.at(-1), ...layers.slice(0, isByHand ? -1 : undefined).filter(() => random.oneIn(4))];
  const applied = chosen.map(({ folder, isComponent }, index) => {
    if (isByHand && !isComponent) return { path: folder };
    const path = isComponent ? repository.kustomization(repository.newFolder(), {}) : folder;
    return repository.applier(`app${index}`, random.oneIn(4) ? dirname(path) : path, isComponent ? [folder] : []);
  });
  return { files, applied };
}

/** The files as Flux or Argo CD hands them to kustomize. */
export function amended(files, { path, amends = {} }) {
  const file = `${path}/kustomization.yaml`;
  const own = files[file] ?? { resources: ['app'] };
  const joined = (field) => [...(own[field] ?? []), ...(amends[field] ?? [])];
  const namespace = amends.namespace ?? own.namespace;
  return { ...files, [file]: { ...own, namespace, patches: joined('patches'), components: joined('components') } };
}
