import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { program } from '../src/cli/program.ts';
import { RULES } from '../src/rules/index.ts';
import { Metrics } from '../src/webhook/metrics.ts';
import { blocksOf } from './harness/manual.ts';
import { policyOf } from './harness/reviews.ts';
import { secretgate } from './harness/secretgate.ts';

const read = (file) => readFileSync(file, 'utf8');
const PAGES = [
  'README.md',
  ...readdirSync('docs')
    .filter((page) => page.endsWith('.md'))
    .map((page) => `docs/${page}`),
];
const anchorsIn = (file) =>
  [...read(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test.each(RULES.map(({ id }) => id))('%s has a file, a test and a section under its own name', (id) => {
  expect([existsSync(`src/rules/${id}.ts`), existsSync(`test/rules/${id}.test.ts`)]).toEqual([true, true]);
  expect(anchorsIn('docs/rules.md')).toContain(id);
});

test('"secretgate rules" lists them all, explains one, and corrects a misspelling', async () => {
  expect((await secretgate(['rules'])).stdout.trim().split('\n')).toHaveLength(RULES.length + 1);
  expect((await secretgate(['rules', 'legacy-token'])).stdout).toContain('kubectl create token');
  expect(await secretgate(['rules', 'legacy-tokens'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('did you mean "legacy-token"?'),
  });
});

test('every link leads to a file and a heading', () => {
  const links = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\(([^)#:]*)(?:#([^)]+))?\)/g)].map(([, file, anchor]) => [
      file ? join(dirname(page), file) : page,
      anchor,
    ]),
  );
  expect(links.length).toBeGreaterThan(40);
  expect(links.filter(([file, anchor]) => !existsSync(file) || (anchor && !anchorsIn(file).includes(anchor)))).toEqual(
    [],
  );
});

test.each(['policy', 'gitops', 'deletion', 'teams'])('the policies in docs/%s.md are valid', (page) => {
  const examples = [...read(`docs/${page}.md`).matchAll(/```yaml\n(?!apiVersion)([^]*?)```/g)];
  expect(examples).not.toEqual([]);
  for (const [, text] of examples) expect(() => policyOf(text)).not.toThrow();
});

test('each command and flag that is named in running text exists', () => {
  const named = PAGES.flatMap((page) => [...read(page).matchAll(/`secretgate ([^`]+)`/g)].map(([, line]) => line));
  const exists = (line) => {
    const words = line.split(/\s+/);
    const command = words.reduce(
      (parent, word) => parent.commands.find((one) => one.name() === word) ?? parent,
      program,
    );
    const flags = words.filter((word) => word.startsWith('--'));
    return command !== program && flags.every((flag) => command.options.some(({ long }) => long === flag));
  };
  expect(named.length).toBeGreaterThan(5);
  expect([...named, 'audit --nonsense'].filter((line) => !exists(line))).toEqual(['audit --nonsense']);
});

test('the table of metrics lists exactly those that exist', () => {
  const documented = [...read('docs/operations.md').matchAll(/^\| `(secretgate_\w+)`/gm)].map(([, name]) => name);
  expect(documented.sort()).toEqual(
    new Metrics().registry
      .getMetricsAsArray()
      .map(({ name }) => name)
      .sort(),
  );
});

test('the pages with commands that are not marked are those that a test follows', () => {
  const followed = [
    'README.md',
    ...'audit certificates check deletion encryption install operations policy secrets teams upgrading'
      .split(' ')
      .map((page) => `docs/${page}.md`),
  ];
  expect(PAGES.filter((page) => blocksOf(page).length > 0)).toEqual(followed);
});
