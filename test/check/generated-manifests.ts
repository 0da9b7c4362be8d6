// Files of Secrets, written in the many ways that YAML allows and then damaged a little. Not all are valid.
// test/released pins what each release denied of them, so a change here calls for pinning that again.
import { dump } from 'js-yaml';
import { chance } from '../harness/chance.ts';

/** Every credential has this in it. */
export const MARK = 'Heron';

const VALUES = {
  literal: (id) => `${MARK}-${id}x`,
  'in a URL': (id) => `postgres://app:${MARK}-${id}x@db/shop`,
  'as a default': (id) => `\${PASSWORD:=${MARK}-${id}x}`,
  'in a file': (id) => `port = 80\npassword = ${MARK}-${id}x\n`,
  variable: () => '${PASSWORD}',
  'text around a variable': () => 'postgres://app:${PASSWORD}@db/shop',
  'stand-in': () => 'REPLACE_ME',
};
const OFTEN = ['literal', 'literal', 'literal', ...Object.keys(VALUES)];

const indented = (text) => text.replace(/^(?=.)/gm, '  ');
const asItem = (text) => `- ${indented(text).slice(2)}`;
const FILLERS = ['# ---', '# a note', '', '#---', '  # ---', 'note: a---', '# kind: ConfigMap', 'note: "---"'];

function secretOf(random, id, kinds) {
  const kind = random.pick(OFTEN);
  const [key, value] = [`password${id}`, VALUES[kind](id)];
  kinds[key] = kind;
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: `s${id}`, namespace: random.pick(['prod', 'prod', 'sandbox']) },
    ...(random.oneIn(3) ? { data: { [key]: btoa(value) } } : { stringData: { [key]: value } }),
  };
}

function written(random, object) {
  const fields = random.shuffled(Object.entries(object)).map(([name, value]) => {
    const text = dump(
      { [name]: value },
      { flowLevel: random.pick([-1, -1, 1]), forceQuotes: random.oneIn(4), lineWidth: -1 },
    );
    return random.oneIn(4) ? `${random.pick(FILLERS)}\n${text}` : text;
  });
  return fields.join('');
}

/** Each takes a way to write an object, and a way to make a Secret, and gives a document. */
const SHAPES = [
  (write, next) => write(next()),
  (write, next) => write(next()),
  (_, next) => `${JSON.stringify(next())}\n`,
  (write, next) => `apiVersion: v1\nkind: List\nitems:\n${asItem(write(next()))}${asItem(write(next()))}`,
  (_, next) => `${JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [next(), next()] })}\n`,
  (write, next) =>
    write({ apiVersion: 'v1', kind: 'List', items: [{ apiVersion: 'v1', kind: 'List', items: [next()] }] }),
  (write, next) => write({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'c' }, items: [next()] }),
  (write, next, random) => {
    const { apiVersion, kind, ...item } = next();
    return write({ apiVersion, kind: random.pick([kind, `${kind}List`]), items: [item] });
  },
  // Twins that share their values, through an anchor or on one line.
  (_, next, random) => {
    const one = next();
    const items = ['sandbox', 'prod'].map((namespace) => ({ ...one, metadata: { ...one.metadata, namespace } }));
    return dump({ apiVersion: 'v1', kind: 'List', items }, { flowLevel: random.pick([-1, 1]), lineWidth: -1 });
  },
  (write, next, random) => {
    const { kind, ...rest } = next();
    const merge = `${random.pick(['', '!!merge '])}<<: { kind: ${kind} }\n`;
    return random.pick([`${merge}${write(rest)}`, `kind: ConfigMap\n${write(rest)}${merge}`]);
  },
  (write, next) => `${write(next())}x: &x { a: b }\nstatus: &y\n  !!merge <<: *x\n`,
];

const DAMAGES = [
  (text) => text.replaceAll('\n', '\r\n'),
  (text) => `\uFEFF${text}`,
  (text) => text.replace(/kind: "?Secret"?/, 'kind: "\\x53ecret"'),
  (text) => text.replace('"kind"', '"\\u006bind"'),
  (text) => text.replace(/^(stringData|data|kind):/m, '? $1\n:'),
  (text) => text.replace(/^(stringData|data|kind):/m, '!!str $1:'),
  (text, random) => text.replace(/\n(?=stringData|data|kind)/, `\n# a note${random.pick(['\u0085', '\u2028', '\r'])}`),
  (text) => `%YAML 1.1\n---\n${text}...\n`,
  (text, random) => {
    const lines = text.split('\n');
    const at = random.below(lines.length);
    return lines
      .toSpliced(at, 1, ...random.pick([[], [lines[at], lines[at]], [` ${lines[at]}`], ['---', lines[at]]]))
      .join('\n');
  },
];

const SEPARATORS = ['---\n', '---\n', '--- # next\n', '---\n---\n', '...\n---\n', '--- \n', ''];

/** `kinds` says, by its key, what kind of value each Secret has. */
export function generatedManifests(amount) {
  const [files, kinds] = [{}, {}];
  let id = 0;
  for (let index = 0; index < amount; index++) {
    const random = chance(`manifest ${index}`);
    const write = (object) => written(random, object);
    const documents = Array.from({ length: 1 + random.below(2) }, () =>
      random.pick(SHAPES)(write, () => secretOf(random, id++, kinds), random),
    );
    const text = documents.join(random.pick(SEPARATORS));
    files[`f${index}.${text.startsWith('{') ? 'json' : 'yaml'}`] = random.oneIn(2)
      ? random.pick(DAMAGES)(text, random)
      : text;
  }
  return { files, kinds };
}
