// A Secret, a marked copy of it and their Pods, to which random things happen. It plays the kubelet, and so knows which
// value each container got.
import { app, at, later, mounted, readingEnv } from '../harness/following.ts';
import { encoded, secret, workload } from '../harness/manifests.ts';

const PREFIX = 'reflector.v1.k8s.emberstack.com';
const ALLOWS = { [`${PREFIX}/reflection-allowed`]: 'true' };
const SPECS = [
  readingEnv('db'),
  mounted('db', { subPath: 'password' }),
  { containers: [app({ envFrom: [{ secretRef: { name: 'db' } }] })] },
];

export class History {
  log = [];
  /** A manager that had written the value has given up all of its fields. */
  hasLostTrace = false;
  hasRotated = false;
  #pods = [];
  #count = 0;
  /** By namespace, the value of an immutable Secret that the node holds on to. */
  #cached = new Map();
  #writers = new Set();

  constructor(the, name, random) {
    Object.assign(this, { the, random, source: { namespace: name, name: 'db' }, copyIn: `${name}-copy` });
    this.immutable = random.oneIn(5);
    this.hasCopy = !this.immutable && random.oneIn(2);
  }

  /** For an immutable Secret that was made again, only a new name leads to a yes. */
  get isOrdinary() {
    return !this.immutable || !this.hasRotated;
  }

  #path = (namespace = this.source.namespace) => `${this.the.secrets(namespace)}/db`;
  #valueIn = async (namespace) => (await this.the.call('GET', this.#path(namespace))).data?.password;
  #apply = (manager, fields) => this.the.apply(manager, this.source.namespace, 'db', fields);

  #newValue() {
    this.hasRotated = this.start !== undefined;
    return { password: `value-${this.#count++}` };
  }

  #create() {
    const { namespace } = this.source;
    const fields = { data: { ...this.#newValue(), user: 'app' }, annotations: ALLOWS, immutable: this.immutable };
    return this.the.call('POST', this.the.secrets(namespace), secret(namespace, 'db', fields));
  }

  async #copy() {
    if (!this.hasCopy) return;
    const { data, metadata } = await this.the.call('GET', this.#path());
    // As some replicators do, this passes the source's annotations on.
    const annotations = { ...metadata.annotations, [`${PREFIX}/reflects`]: `${this.source.namespace}/db` };
    const copy = { metadata: { name: 'db', annotations }, data };
    await (this.start
      ? this.the.call('PUT', this.#path(this.copyIn), copy)
      : this.the.call('POST', this.the.secrets(this.copyIn), copy));
  }

  async #read(pod) {
    pod.value = this.#cached.get(pod.namespace) ?? (await this.#valueIn(pod.namespace));
    if (this.immutable) this.#cached.set(pod.namespace, pod.value);
  }

  /** As in a rolling update, the new Pod starts before the old one goes. */
  async #replace(pod) {
    const old = pod.name;
    pod.name = `web-${this.#count++}`;
    await this.#read(pod);
    await this.the.running(pod.namespace, pod.name, pod.spec, at(0));
    if (old) await this.the.call('DELETE', `${this.the.pods(pod.namespace)}/${old}`);
  }

  async #restartAll() {
    for (const pod of this.#pods) await this.#replace(pod);
  }

  async begin() {
    const namespaces = [this.source.namespace, ...(this.hasCopy ? [this.copyIn] : [])];
    for (const namespace of namespaces) await this.the.namespace(namespace);
    await this.#create();
    await this.#copy();
    await later();
    for (const namespace of namespaces) {
      const spec = this.random.pick(SPECS);
      await this.the.call(
        'POST',
        `/apis/apps/v1/namespaces/${namespace}/replicasets`,
        workload('ReplicaSet', spec, { namespace }),
      );
      this.#pods.push({ namespace, spec }, { namespace, spec });
    }
    await this.#restartAll();
    this.start = Date.now();
  }

  #events() {
    const { the, random } = this;
    const manager = random.pick(['a', 'b']);
    const anytime = {
      'restart all': () => this.#restartAll(),
      'copy, and restart all': () =>
        this.#copy()
          .then(later)
          .then(() => this.#restartAll()),
      'restart one container in place': async () => {
        const pod = random.pick(this.#pods);
        await this.#read(pod);
        await the.setStart(pod.namespace, pod.name, at(0), ++this.#count);
      },
      relabel: () => the.call('PATCH', this.#path(), { metadata: { labels: { n: `${this.#count++}` } } }),
      'make it again': () => the.call('DELETE', this.#path()).then(() => this.#create()),
    };
    if (this.immutable) return anytime;
    const rotate = () => (this.#writers.add(manager), this.#apply(manager, { stringData: this.#newValue() }));
    const giveUp = () => ((this.hasLostTrace ||= this.#writers.has(manager)), this.#apply(manager, {}));
    const otherKey = () => this.#apply(manager, { stringData: { user: `user-${this.#count++}` } });
    return {
      ...anytime,
      copy: () => this.#copy(),
      'patch the value': () => the.call('PATCH', this.#path(), { data: encoded(this.#newValue()) }),
      [`${manager} applies the value`]: rotate,
      [`${manager} applies another key`]: otherKey,
      [`${manager} applies the value, and then another key`]: () => rotate().then(otherKey),
      [`${manager} applies the value, and then a label`]: () =>
        rotate().then(() => this.#apply(manager, { labels: { by: manager } })),
      [`${manager} applies the value, and then nothing`]: () => rotate().then(giveUp),
    };
  }

  async step() {
    if (!this.random.oneIn(5)) await later();
    const [name, happen] = this.random.pick(Object.entries(this.#events()));
    this.log.push(`${this.source.namespace}: ${name}`);
    await happen();
  }

  async settle() {
    await this.#copy();
    await later();
    await this.#restartAll();
  }

  async isStale() {
    const value = await this.#valueIn();
    return this.#pods.some((pod) => pod.value !== value);
  }
}
