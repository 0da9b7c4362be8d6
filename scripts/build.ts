import { rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { licencesOf } from './licences.ts';

rmSync('dist', { recursive: true, force: true });
// Everything is bundled, so the package has no dependencies, and holds only the parts of libraries that are in use.
const { metafile } = await build({
  entryPoints: { secretgate: 'src/cli/main.ts', 'policy-worker': 'src/webhook/policy-worker.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  metafile: true,
  // Names stay, since a report of a crash gives them.
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: 'none',
  // client-node's URL polyfill prints a deprecation warning on Node 24.
  alias: { 'whatwg-url': 'node:url', express: './scripts/express-router.js' },
  banner: { js: 'const require = globalThis.process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  logLevel: 'warning',
});

writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licencesOf(Object.keys(metafile.inputs)));
