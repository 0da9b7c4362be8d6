import { readdirSync } from 'node:fs';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import regexp from 'eslint-plugin-regexp';
import typescript from 'typescript-eslint';

/** The folders of src/. One imports only from the rows below its own. */
const LAYERS = [
  ['cli'],
  ['webhook', 'check', 'fix', 'audit', 'follow', 'doctor', 'encryption'],
  ['report', 'logging'],
  ['repository'],
  ['survey'],
  ['admission', 'scan'],
  ['policy'],
  ['rules'],
  ['inventory', 'access'],
  ['cluster'],
  ['gitops', 'tools'],
  ['kinds'],
  ['values', 'cel'],
  ['yaml'],
  ['text'],
];

/** Each of these libraries has one importer. Others may import only types, where that is allowed. */
const WRAPPED = [
  {
    file: 'src/cluster/kubeconfig.ts',
    group: ['@kubernetes/client-node*'],
    message: 'Its errors quote response bodies. Use src/cluster.',
    allowTypeImports: true,
  },
  { file: 'src/logging/logger.ts', group: ['pino'], message: 'Log through src/logging, so that objects are redacted.' },
];

function importRules(files, folder) {
  const row = LAYERS.findIndex((folders) => folders.includes(folder));
  if (row === -1) throw new Error(`Give src/${folder} a row in LAYERS.`);
  const forbidden = LAYERS.slice(0, row + 1)
    .flat()
    .filter((other) => other !== folder)
    .join('|');
  const regex = `^(\\.\\.\\u002F)+(${forbidden})\\u002F`;
  const message = `src/${folder} may import only from the layers below it.`;
  const libraries = WRAPPED.filter(({ file }) => file !== files).map(
    ({ group, message, allowTypeImports = false }) => ({ group, message, allowTypeImports }),
  );
  return {
    files: [files],
    rules: {
      'no-restricted-imports': ['error', { patterns: [{ regex, message }, ...libraries] }],
      'no-restricted-syntax': ['error', { selector: `ImportExpression > Literal[value=/${regex}/]`, message }],
    },
  };
}

export default defineConfig(
  { ignores: ['dist/', '.cache/'] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    files: ['src/**/*.{ts,tsx}', 'scripts/**/*.ts', 'bench/**/*.ts'],
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { regexp },
    rules: {
      // Patterns run on files and values of any size, so none may take more than linear time.
      'regexp/no-super-linear-backtracking': ['error', { report: 'potential' }],
      'regexp/no-super-linear-move': ['error', { report: 'potential', ignorePartial: false, ignoreSticky: true }],
      complexity: ['error', 16],
      'max-depth': ['error', 3],
      'no-console': 'error',
      // express tells an error handler by its four parameters.
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_' }],
      '@typescript-eslint/consistent-type-assertions': ['error', { assertionStyle: 'never' }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
    },
  },
  readdirSync(`${import.meta.dirname}/src`).map((folder) => importRules(`src/${folder}/**/*.{ts,tsx}`, folder)),
  WRAPPED.map(({ file }) => importRules(file, file.split('/')[1])),
);
