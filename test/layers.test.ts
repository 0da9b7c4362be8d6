import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ESLint } from 'eslint';
import ts from 'typescript';
import typescript from 'typescript-eslint';
import { expect, test } from 'vitest';
import { ROOT, sourceFiles } from './harness/programs.ts';

const eslint = new ESLint({ overrideConfig: typescript.configs.disableTypeChecked });

test.each([
  ['cluster/client.ts', "import '../rules/index.ts';", true],
  ['gitops/sources/flux.ts', "import type {} from '../../policy/policy.ts';", true],
  ['doctor/policy.ts', "import '../webhook/serve.ts';", true],
  ['audit/audit.ts', "await import('../check/check.ts');", true],
  ['cluster/kubeconfig.ts', "import '../policy/finding.ts';", true],
  ['audit/audit.ts', "import 'pino';", true],
  ['audit/audit.ts', "import { CoreV1Api } from '@kubernetes/client-node';", true],
  ['audit/audit.ts', "import type { V1Secret } from '@kubernetes/client-node';", false],
  ['rules/index.ts', "import '../kinds/index.ts';", false],
])('ESLint on %s with %s objects: %s', async (file, code, objects) => {
  const [{ messages }] = await eslint.lintText(code, { filePath: `src/${file}` });
  expect(messages.some(({ ruleId }) => ruleId?.startsWith('no-restricted'))).toBe(objects);
});

test('no files import each other in a circle, not even for types', () => {
  const source = join(ROOT, 'src');
  const importsOf = (file) =>
    ts
      .preProcessFile(readFileSync(join(source, file), 'utf8'))
      .importedFiles.filter(({ fileName }) => fileName.startsWith('.') && /\.tsx?$/.test(fileName))
      .map(({ fileName }) => join(dirname(file), fileName));
  const done = new Set();
  const circles = [];
  function visit(file, trail) {
    if (trail.includes(file)) circles.push([...trail.slice(trail.indexOf(file)), file].join(' -> '));
    else if (!done.has(file)) for (const next of importsOf(file)) visit(next, [...trail, file]);
    done.add(file);
  }
  for (const file of sourceFiles()) visit(file, []);
  expect(done.size).toBeGreaterThan(100);
  expect(circles).toEqual([]);
});
