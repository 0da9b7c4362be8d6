import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CANARY, leaksIn } from '../harness/manifests.ts';
import { run, scratch, scratchFile } from '../harness/processes.ts';
import { ROOT } from '../harness/programs.ts';

const read = (file) => readFileSync(join(ROOT, file), 'utf8');

/** The files that the image has, away from src/ and node_modules/, in a folder whose name a URL has to escape. */
function shipped() {
  const app = join(scratch(), 'the app (1)');
  for (const name of ['dist', 'package.json']) cpSync(join(ROOT, name), join(app, name), { recursive: true });
  return app;
}

/** What the program reports when it crashes in the middle of printing. */
async function crashOf(app) {
  const fault = scratchFile(
    `process.stdout.write = () => { throw new TypeError('${CANARY}\\n    at ${CANARY}.js:1:1'); };`,
    'fault.cjs',
  );
  const { status, stderr } = await run(process.execPath, [
    '--require',
    fault,
    join(app, 'dist/secretgate.js'),
    'completion',
    'bash',
  ]);
  expect([status, leaksIn(stderr)]).toEqual([2, []]);
  return JSON.parse(stderr.slice(stderr.indexOf('{')));
}

test('a crash names the source file, line and column, and quotes nothing', async () => {
  const { cause, at } = await crashOf(shipped());
  expect(cause).toBe('unexpected TypeError');
  const [file, line, column] = at.find((frame) => frame.startsWith('src/')).split(':');
  const lines = read(file).split('\n');
  expect(lines[line - 1].slice(column - 1)).toMatch(/^write\(/);
  expect(at).toContainEqual(expect.stringMatching(/^node_modules\/commander\/lib\/command\.js:\d+:\d+$/));
});

test('without its source maps, a crash is still reported', async () => {
  const dist = join(shipped(), 'dist');
  for (const file of readdirSync(dist)) if (file.endsWith('.map')) rmSync(join(dist, file));
  expect((await crashOf(join(dist, '..'))).at).toContainEqual(expect.stringMatching(/^secretgate\.js:\d+:\d+$/));
});

test('the CycloneDX list has the libraries that the source maps name, at their locked versions', () => {
  const locked = JSON.parse(read('package-lock.json')).packages;
  const folders = readdirSync(join(ROOT, 'dist'))
    .filter((file) => file.endsWith('.map'))
    .flatMap((file) => JSON.parse(read(`dist/${file}`)).sources)
    .flatMap((source) => /node_modules\/(?:.*node_modules\/)?(?:@[^/]+\/)?[^/]+/.exec(source) ?? []);
  const mapped = folders.map((folder) => `${folder.split('node_modules/').at(-1)}@${locked[folder].version}`);
  const listed = JSON.parse(read('dist/secretgate.cdx.json')).components.map(
    ({ name, version }) => `${name}@${version}`,
  );
  expect(mapped.length).toBeGreaterThan(50);
  expect(listed).toEqual(expect.arrayContaining([...new Set(mapped)]));
  expect(listed).toHaveLength(new Set(listed).size);
  expect(listed.filter((id) => /^(?:vitest|esbuild|supertest)@/.test(id))).toEqual([]);
});
