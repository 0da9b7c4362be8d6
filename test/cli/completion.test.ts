import { expect, test } from 'vitest';
import { must, run } from '../harness/processes.ts';
import { BINARY } from '../harness/secretgate.ts';

test.each([
  ['secretgate rot', 'rotation'],
  ['secretgate encryption st', 'status'],
  ['secretgate audit --wri', '--write-reports'],
  ['secretgate inventory --format ""', 'text json csv html'],
  ['secretgate rules legacy', 'legacy-token'],
  ['secretgate check ""', ''],
])('bash completes %s', async (line, expected) => {
  const script = `secretgate() { '${process.execPath}' '${BINARY}' "$@"; }; source <(secretgate completion bash)
    COMP_WORDS=(${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _secretgate; echo "\${COMPREPLY[@]}"`;
  expect((await must(run('bash', ['-c', script]))).stdout.trim()).toBe(expected);
});
