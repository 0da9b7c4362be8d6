import { ESLint } from 'eslint';
import typescript from 'typescript-eslint';
import { expect, test } from 'vitest';

const eslint = new ESLint({ overrideConfig: typescript.configs.disableTypeChecked });

test.each([
  ['cluster/client.ts', "import '../rules/index.ts';", true],
  ['gitops/sources/flux.ts', "import type {} from '../../policy/policy.ts';", true],
  ['doctor/policy.ts', "import '../webhook/serve.ts';", true],
  ['audit/audit.ts', "await import('../check/check.ts');", true],
  ['cluster/kubeconfig.ts', "import '../policy/finding.ts';", true],
  ['audit/audit.ts', "import 'pino';", true],
  ['rules/index.ts', "import '../kinds/index.ts';", false],
])('ESLint on %s with %s objects: %s', async (file, code, objects) => {
  const [{ messages }] = await eslint.lintText(code, { filePath: `src/${file}` });
  expect(messages.some(({ ruleId }) => ruleId?.startsWith('no-restricted'))).toBe(objects);
});
