// `check --history` and `--since`, on shapes of repository that could make the time grow faster than the job.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { must, run, scratch } from '../test/harness/processes.ts';
import { costOf, manifests, seconds } from './commands.ts';
import { alternate, show, showRatio } from './figures.ts';

type Files = Record<string, string>;

async function repository(commits: readonly Files[]): Promise<string> {
  const folder = scratch();
  const stream = commits.map((files, index) => {
    const changes = Object.entries(files).map(
      ([path, text]) => `M 644 inline ${path}\ndata ${Buffer.byteLength(text)}\n${text}\n`,
    );
    return `commit refs/heads/main\ncommitter bench <bench@example.com> ${1_700_000_000 + index} +0000\ndata 0\n${changes.join('')}`;
  });
  await must(run('git', ['init', '-b', 'main', folder]));
  await must(run('git', ['fast-import'], { cwd: folder, input: stream.join('') }));
  await must(run('git', ['reset', '--hard'], { cwd: folder }));
  return folder;
}

const times = <Item>(amount: number, make: (index: number) => Item): Item[] =>
  Array.from({ length: amount }, (_, index) => make(index));

const ONE_SECRET = { 'db.yaml': manifests(1)[0] };

/** Each gives the arguments that check a job of some size. */
const SHAPES: Record<string, { readonly size: number; readonly make: (size: number) => Promise<string[]> }> = {
  'commits that each change three of 300 files': {
    size: 500,
    async make(size) {
      const texts = manifests(3 * size);
      const filesOf = (commit: number): Files =>
        Object.fromEntries(times(3, (index) => [`apps/${(3 * commit + index) % 300}.yaml`, texts[3 * commit + index]]));
      return [await repository(times(size, filesOf)), '--history'];
    },
  },
  'commits that each change a kustomization and its patch': {
    size: 200,
    async make(size) {
      const filesOf = (index: number): Files => ({
        ...ONE_SECRET,
        'kustomization.yaml': `patches:\n- path: patch.yaml\n  target: { kind: Secret, name: db-${index} }\n`,
        'patch.yaml': `- { op: add, path: /stringData/password, value: Heron-${index}x }\n`,
      });
      return [await repository(times(size, filesOf)), '--history'];
    },
  },
  'broken documents, under --since': {
    size: 300,
    async make(size) {
      const broken = times(size, (index) => `apiVersion: v1\nkind: Secret\n\tname: s${index}\n`);
      const folder = await repository([{ ...ONE_SECRET, 'a.yaml': broken.join('---\n') }]);
      appendFileSync(join(folder, 'db.yaml'), '# Changed\n');
      return [folder, '--since=HEAD'];
    },
  },
  'helmfiles that each name a file in every environment': {
    size: 150,
    make(size) {
      const files = times(size, (index) => [
        [`helmfile.d/${index}.yaml`, `releases:\n- values:\n  - ../envs/{{ .Environment.Name }}/${index}.yaml\n`],
        [`envs/test/${index}.yaml`, 'replicas: 1\n'],
        [`envs/prod/${index}.yaml`, 'replicas: 3\n'],
      ]);
      return Promise.resolve([scratch({ '.git/HEAD': '', ...ONE_SECRET, ...Object.fromEntries(files.flat()) })]);
    },
  },
  'kilobytes of Russian text with one syntax error': {
    size: 1200,
    make(size) {
      const line = 'заголовок: Здесь нет ни одной латинской буквы, и так идёт строка за строкой\n';
      const text = `${line.repeat((size * 1000) / Buffer.byteLength(line))}\tошибка: "\n`;
      return Promise.resolve([scratch({ ...ONE_SECRET, 'ru.yaml': text })]);
    },
  },
};

export async function history(): Promise<void> {
  for (const [name, { size, make }] of Object.entries(SHAPES)) {
    const { few, many } = await alternate(3, {
      few: costOf(1, 'check', ...(await make(size))),
      many: costOf(1, 'check', ...(await make(10 * size))),
    });
    console.log(`check, ${name}`);
    show(String(size), seconds(few), 2, ' s');
    show(String(10 * size), seconds(many), 2, ' s');
    showRatio('ten times as many', seconds(many), seconds(few));
  }
}
