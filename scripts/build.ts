import { rmSync } from 'node:fs';
import { build } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };

// Loaded whole, these cost about a second of start-up and 40 MiB. Bundling keeps only the parts in use.
const TRIMMED = ['@kubernetes/client-node', 'zod', 'js-yaml', '@peculiar/x509'];

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: { secretgate: 'src/cli/main.ts', 'policy-worker': 'src/webhook/policy-worker.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  external: Object.keys(manifest.dependencies).filter((name) => !TRIMMED.includes(name)),
  // client-node's URL polyfill prints a deprecation warning on Node 24.
  alias: { 'whatwg-url': 'node:url' },
  banner: { js: 'import { createRequire as $require } from "node:module"; const require = $require(import.meta.url);' },
  logLevel: 'warning',
});
