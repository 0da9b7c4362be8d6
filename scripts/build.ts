import { rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { bundledPackages } from './bundled-packages.ts';
import { cycloneDxOf } from './cyclonedx.ts';
import { licencesOf } from './licences.ts';

/** The CommonJS libraries ask for Node's own modules with require(), which an ES module lacks. */
const DEFINE_REQUIRE =
  "import { createRequire as requireFor } from 'node:module'; const require = requireFor(import.meta.url);";

rmSync('dist', { recursive: true, force: true });
// Everything is bundled, so the package has no dependencies, and holds only the parts of libraries that are in use.
const { metafile } = await build({
  entryPoints: { secretgate: 'src/cli/main.ts', 'policy-worker': 'src/webhook/policy-worker.ts' },
  outdir: 'dist',
  bundle: true,
  format: 'esm',
  splitting: true,
  platform: 'node',
  target: 'node20.19',
  banner: { js: DEFINE_REQUIRE },
  // client-node's URL polyfill prints a deprecation warning on Node 24.
  alias: { 'whatwg-url': 'node:url' },
  // Names stay, since a report of a crash gives that of the error's class.
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: 'none',
  sourcemap: true,
  sourcesContent: false,
  metafile: true,
  logLevel: 'warning',
});

// The HTML report's script and style, which the program puts into each page.
const page = await build({
  entryPoints: { 'report-page': 'src/report/html/app/main.tsx', 'report-style': 'src/report/html/app/style.css' },
  outdir: 'dist',
  bundle: true,
  minify: true,
  target: 'es2023',
  metafile: true,
  logLevel: 'warning',
});

const packages = bundledPackages({ inputs: {}, outputs: { ...metafile.outputs, ...page.metafile.outputs } });
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licencesOf(packages));
writeFileSync('dist/secretgate.cdx.json', cycloneDxOf(packages));
