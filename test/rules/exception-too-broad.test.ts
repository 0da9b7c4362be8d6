import { expect, test } from 'vitest';
import { messageOf } from '../../src/policy/wording.ts';
import { exceptionFindings } from '../harness/audit.ts';
import { checked } from '../harness/check.ts';
import { CANARY, exception, secret } from '../harness/manifests.ts';

test.each([
  [{ names: ['*'] }, true],
  [{ names: ['db', '**'], keys: ['*'] }, true],
  [{ names: ['*'], keys: ['host'] }, false],
  [{ names: ['db-*'] }, false],
  [{ names: ['*'], expires: '2026-01-01' }, false],
])('%j: %s', async (spec, fires) => {
  expect((await exceptionFindings(spec)).includes('exception-too-broad')).toBe(fires);
});

test('a delegation can forbid patterns, and the denial says so', async () => {
  const files = {
    'db.yaml': secret('shop', 'db', { stringData: { password: CANARY } }),
    'all.yaml': exception('shop', 'all', {
      rules: ['gitops-string-data', 'plaintext-in-git'],
      names: ['d*'],
      expires: '2027-02-01',
    }),
  };
  const findings = async (allowPatterns) => {
    const delegated = { namespaces: ['*'], rules: ['gitops-string-data', 'plaintext-in-git'], allowPatterns };
    return (await checked(files, { policy: { exceptions: { delegated } } })).findings.map(messageOf);
  };
  expect(await findings(undefined)).toEqual([]);
  expect(await findings(false)).toEqual([
    expect.stringContaining('has no effect: the policy allows no * in its names'),
  ]);
});
