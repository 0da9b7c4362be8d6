// npm runs this for a git URL too, and for a global install does so without any dependency. Hence plain JavaScript.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import process from 'node:process';

const node = (...args) => execFileSync(process.execPath, args, { stdio: ['ignore', 2, 2] });

if (!existsSync('node_modules/tsx'))
  node(
    process.env.npm_execpath,
    'ci',
    '--include=dev',
    '--ignore-scripts',
    '--no-audit',
    '--global=false',
    '--location=project',
    '--prefix=.',
    '--dry-run=false',
  );
node('node_modules/tsx/dist/cli.mjs', 'scripts/build.ts');
