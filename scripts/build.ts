import { rmSync, writeFileSync } from 'node:fs';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { licencesOf } from './licences.ts';

/** Large, and of use to few commands. Each gets a file of its own, which the others never read. */
const APART = [
  '@kubernetes/client-node/dist/config.js',
  '@peculiar/x509',
  'croner',
  'express',
  'pino',
  'prom-client',
  're2js',
  'reflect-metadata',
];

/** Of these, only some parts are taken. */
const PARTS: Record<string, string> = {
  express: './scripts/express-router.js',
  'prom-client': './scripts/prom-client-metrics.js',
};

/** The rules import these two and seldom call them, so each is read when this export of it is first used. */
const READ_ON_USE: Record<string, string> = { croner: 'Cron', re2js: 'RE2JS' };

const fileOf = (library: string): string => `lib/${library.replace(/^@|\/dist\/.*/g, '').replace('/', '-')}`;

const leaveApart: Plugin = {
  name: 'leave-apart',
  setup(plugin) {
    plugin.onResolve({ filter: /^[^.]/ }, ({ path, namespace }) => {
      if (!APART.includes(path)) return undefined;
      return path in READ_ON_USE && namespace === 'file'
        ? { path, namespace: 'on-use' }
        : { path: `./${fileOf(path)}.js`, external: true };
    });
    plugin.onLoad({ filter: /./, namespace: 'on-use' }, ({ path }) => ({
      contents: `module.exports = { get ${READ_ON_USE[path]}() { return require('${path}').${READ_ON_USE[path]}; } };`,
    }));
  },
};

async function bundle(options: BuildOptions): Promise<string[]> {
  const { metafile } = await build({
    outdir: 'dist',
    bundle: true,
    // Node starts a CommonJS file sooner than it does modules, and holds less memory for it.
    format: 'cjs',
    supported: { 'dynamic-import': false },
    platform: 'node',
    target: 'node20.19',
    // Names stay, since a report of a crash gives that of the error's class.
    minifyWhitespace: true,
    minifySyntax: true,
    legalComments: 'none',
    logLevel: 'warning',
    ...options,
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}

rmSync('dist', { recursive: true, force: true });
// Everything is bundled, so the package has no dependencies, and holds only the parts of libraries that are in use.
const inputs = await Promise.all([
  bundle({
    entryPoints: { secretgate: 'src/cli/main.ts', 'policy-worker': 'src/webhook/policy-worker.ts' },
    plugins: [leaveApart],
    define: { 'import.meta.dirname': '__dirname' },
  }),
  bundle({
    entryPoints: Object.fromEntries(APART.map((library) => [fileOf(library), PARTS[library] ?? library])),
    // client-node's URL polyfill prints a deprecation warning on Node 24.
    alias: { 'whatwg-url': 'node:url' },
  }),
]);
writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licencesOf(inputs.flat()));
