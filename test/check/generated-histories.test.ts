import { expect, test } from 'vitest';
import { chance } from '../harness/chance.ts';
import { manifest, repository } from '../harness/repository.ts';

const SEEDS = Array.from({ length: Number(process.env.GENERATED ?? 8) }, (_, seed) => seed);
const FOLDERS = ['a', 'b', 'c', 'd', 'e'];

/** A credential goes by its number, which is in its name wherever it stands. */
const valuesOf = (ids) => Object.fromEntries(ids.map((id) => [`password_${id}`, `Heron-${id}x`]));
const linesOf = (ids, operator) => Object.entries(valuesOf(ids)).map((pair) => `${pair.join(operator)}\n`);

/** The ways in which a folder can hold some credentials. */
const FORMS = [
  (ids) => ({ 'db.yaml': manifest('db', valuesOf(ids)) }),
  (ids) => ({ 'all.yaml': ids.map((id) => manifest(`s${id}`, valuesOf([id]))).join('---\n') }),
  (ids) => ({ 'db.yaml': manifest('db', { 'app.ini': JSON.stringify(linesOf(ids, ' = ').join('')) }) }),
  (ids) => ({ 'map.yaml': { apiVersion: 'v1', kind: 'ConfigMap', data: { conf: linesOf(ids, ' = ').join('') } } }),
  (ids) => ({ 'values.yaml': linesOf(ids, ': ').join('') }),
  (ids) => ({
    'kustomization.yaml': { secretGenerator: [{ name: 'db', envs: ['db.env'] }] },
    'db.env': linesOf(ids, '=').join(''),
  }),
  (ids) => ({ 'kustomization.yaml': { secretGenerator: [{ name: 'db', literals: linesOf(ids, '=') }] } }),
];

function filesOf(folders) {
  const held = folders.filter(({ ids }) => ids.length > 0);
  return Object.fromEntries(
    held.flatMap(({ name, form, ids }) => Object.entries(form(ids)).map(([file, text]) => [`${name}/${file}`, text])),
  );
}

/** Adds, removes, reorders and renames. A credential of the base never changes its form, which could change its action. */
function change(folders, random, newId) {
  const folder = random.pick(folders);
  random.pick([
    () => folder.ids.push(newId()),
    () => folder.ids.unshift(newId()),
    () => folder.ids.splice(random.below(folder.ids.length + 1), 1),
    () => (folder.ids = random.shuffled(folder.ids)),
    () => (folder.name += 'x'),
    () => Object.assign(folder, { ids: [], form: random.pick(FORMS) }),
  ])();
}

test.each(SEEDS)(
  '--since reports exactly the credentials that a later commit has and the base has not (%i)',
  async (seed) => {
    const random = chance(`history ${seed}`);
    const { commit, write, git, check } = await repository();
    let count = 0;
    const newId = () => count++;
    const folders = FOLDERS.map((name) => ({ name, form: random.pick(FORMS), ids: [newId(), newId()] }));
    let before = {};
    function changedFiles() {
      const gone = Object.keys(before).map((file) => [file, null]);
      before = filesOf(folders);
      return { ...Object.fromEntries(gone), ...before, step: `${count} ${random.below(1e9)}` };
    }
    const idsNow = () => folders.flatMap(({ ids }) => ids);
    const base = await commit(changedFiles());
    const [inBase, later] = [new Set(idsNow()), new Set()];

    await git('switch', '-c', 'side');
    for (let step = 0; step < 8; step++) {
      for (let times = 0; times < 3; times++) change(folders, random, newId);
      for (const id of idsNow()) later.add(id);
      if (step === 7) write(changedFiles());
      else await commit(changedFiles());
      // What a merged branch had for a while counts too.
      if (step === 3) {
        await git('switch', 'main');
        await git('merge', '--no-ff', '--no-edit', 'side');
      }
    }

    const { findings, errors } = await check('--since', base);
    const reported = findings.map(({ keys, settings = [], cause, present = true }) => [
      Number(/password_(\d+)/.exec([settings, cause, keys].join())[1]),
      present,
    ]);
    const expected = [...later].filter((id) => !inBase.has(id)).map((id) => [id, idsNow().includes(id)]);
    expect([errors, new Map(reported), reported.length]).toEqual([[], new Map(expected), expected.length]);
  },
);
