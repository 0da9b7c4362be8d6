import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { chance } from '../harness/chance.ts';
import { manifest, repository } from '../harness/repository.ts';

const FOLDERS = [
  'apps',
  'a b',
  '.hidden',
  'node_modules',
  'templates',
  'charts',
  'tests',
  'é',
  '[x]',
  '-v',
  'skip',
  'out',
];
const READ = ['.yaml', '.yml', '.YAML', '.json', '.sops.yaml', '.yaml.j2', '.yaml.tpl', '.gotmpl', '.jsonnet', '.cue'];
const SEARCHED = ['.yaml.bak', '.txt', ''];
const NEVER_READ = ['.md', '.png', '.go'];

/** Each has a credential, so a file that is read has a finding. */
const CONTENTS = [
  (id) => JSON.stringify({ apiVersion: 'v1', kind: 'Secret', stringData: { password: `Heron-${id}x` } }),
  (id) => manifest(`s${id}`, { password: `Heron-${id}x` }),
  (id) => `{{- if .Values.on }}\n${manifest(`s${id}`, { password: `Heron-${id}x` })}{{- end }}\n`,
  (id) => `${manifest(`s${id}`, { password: `Heron-${id}x` })}\tbroken: "\n`,
  (id) => `\0\u0001${manifest(`s${id}`, { password: `Heron-${id}x` })}`,
];

function treeOf(random) {
  const files = { '.gitignore': 'out/\n' };
  const expected = [];
  for (let id = 0; id < 80; id++) {
    const folders = Array.from({ length: random.below(4) }, () => random.pick(FOLDERS));
    const extension = random.pick([...READ, ...SEARCHED, ...NEVER_READ]);
    const path = join(...folders, `f${id}${extension}`);
    files[path] = random.pick(CONTENTS)(id);
    if (random.oneIn(10)) files[join(...folders, 'Chart.yaml')] = 'name: a';
    const isText = SEARCHED.includes(extension) && !files[path].includes('\0') && !folders.includes('node_modules');
    if ((READ.includes(extension) || isText) && !folders.includes('skip') && !folders.includes('out'))
      expected.push(path);
  }
  return { files, expected };
}

test.each([1, 2, 3, 4, 5])(
  'every file under the paths is read, excluded, of a type that is never read, or listed (tree %i)',
  async (seed) => {
    const random = chance(`tree ${seed}`);
    const { files, expected } = treeOf(random);
    const { cwd, write, check } = await repository();
    write(files);
    mkdirSync(join(cwd, 'links'));
    symlinkSync('missing.yaml', join(cwd, 'links/dangling.yaml'));
    symlinkSync('..', join(cwd, 'links/up'));

    const { findings, errors, notChecked } = await check('--exclude=skip/');
    const named = new Set([...findings, ...errors, ...notChecked].map(({ file }) => file));
    // A chart is listed for all of its templates.
    const charts = notChecked.filter(({ reason }) => reason === 'chart').map(({ file }) => join(file, 'templates'));
    const isTemplate = (path) => charts.some((folder) => !relative(folder, dirname(path)).startsWith('..'));
    const silent = [...expected, 'links/dangling.yaml'].filter((path) => !named.has(path) && !isTemplate(path));
    expect(silent.map((path) => `${path}\n${files[path]}`)).toEqual([]);
    expect([...named].filter((path) => /(?:^|\/)(?:skip|out)\//.test(path))).toEqual([]);
    expect(expected.length).toBeGreaterThan(25);
  },
);
