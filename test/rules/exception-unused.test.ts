import { expect, test } from 'vitest';
import { ESO, exceptionFindings, storedSecret, wrote } from '../harness/audit.ts';

const UNUSED = ['exception-unused unused'];

test.each([
  ['its Secret is gone', {}, undefined, UNUSED],
  ['its Secret now comes from the vault', {}, [wrote(ESO, 1, ['password'])], UNUSED],
  ['it has expired', { expires: '2027-01-01' }, [], ['exception-unused expired']],
  ['a finding needs it', {}, [wrote('argocd-controller', 1, ['password'], 'stringData')], []],
  ['its Secret may be stringData in Git', {}, [wrote('kustomize-controller', 1, ['password'])], []],
  ['only check could tell', { rules: ['sops-not-encrypted'] }, undefined, []],
])('when %s', async (_, spec, writers, findings) => {
  expect(await exceptionFindings(spec, ...(writers ? [storedSecret({ writers })] : []))).toEqual(findings);
});
