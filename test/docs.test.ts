import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { load, loadAll } from 'js-yaml';
import { expect, test } from 'vitest';
import { program } from '../src/cli/program.ts';
import { RULES } from '../src/rules/index.ts';
import { Metrics } from '../src/webhook/metrics.ts';
import { blocksOf, followPage } from './harness/manual.ts';
import { scratchFile } from './harness/processes.ts';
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

test('each YAML example is a valid policy, unless it is a manifest, chart values or the settings of another tool', () => {
  const examples = PAGES.flatMap((page) => [...read(page).matchAll(/```yaml\n([^]*?)```/g)].map(([, text]) => text));
  const ofOtherFiles = ['apiVersion', 'repos', 'jobs', ...Object.keys(load(read('charts/secretgate/values.yaml')))];
  const policies = examples.filter((text) => !Object.keys(loadAll(text)[0]).some((key) => ofOtherFiles.includes(key)));
  expect(policies.length).toBeGreaterThan(5);
  for (const text of policies) expect(() => policyOf(text), text).not.toThrow();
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
  const tests = readdirSync('test/cluster').map((file) => read(`test/cluster/${file}`));
  const followed = tests.flatMap((text) =>
    [...text.matchAll(/^[^/\n]*followPage\('([^']+)'/gm)].map(([, page]) => page),
  );
  expect(PAGES.filter((page) => blocksOf(page).length > 0).sort()).toEqual([...new Set(followed)].sort());
});

test('no page has commands in a kind of block that is not followed', () => {
  expect(PAGES.filter((page) => /```(?:bash|shell|zsh)/.test(read(page)))).toEqual([]);
});

test.each([
  ['$ true', true],
  ['$ false', false],
  ['$ false | cat', false],
  ['$ false\n$ true', false],
  ['$ false # exits with 1', true],
  ['$ true # exits with 1', false],
  ['$ (exit 2) # exits with 1', false],
])('following a page that shows %j passes: %s', async (lines, passes) => {
  const page = scratchFile(`\`\`\`console\n${lines}\n\`\`\`\n`, 'page.md');
  expect(
    await followPage(page).then(
      () => true,
      () => false,
    ),
  ).toBe(passes);
});
