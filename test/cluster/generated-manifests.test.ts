import { basename, join } from 'node:path';
import pLimit from 'p-limit';
import { expect, test } from 'vitest';
import { generatedManifests, MARK } from '../check/generated-manifests.ts';
import { checked } from '../harness/check.ts';
import { run, scratch } from '../harness/processes.ts';
import { onCluster } from '../harness/suite.ts';

const AMOUNT = Number(process.env.GENERATED ?? 200);

/** NAMESPACE/NAME KEY of each credential in the Secrets that kubectl reads from a file. */
async function readByKubectl(file) {
  const { status, stdout } = await run('kubectl', ['label', '--local', '-f', file, 'a=b', '-o=jsonpath={@}{"\\n"}']);
  const objects = stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  const credentials = objects
    .filter(({ kind }) => kind === 'Secret')
    .flatMap(({ metadata = {}, data, stringData }) =>
      [
        ...Object.entries(stringData ?? {}),
        ...Object.entries(data ?? {}).map(([key, value]) => [key, Buffer.from(`${value}`, 'base64')]),
      ]
        .filter(([, value]) => String(value).includes(MARK))
        .map(([key]) => `${metadata.namespace ?? ''}/${metadata.name ?? ''} ${key}`),
    );
  return { isAccepted: status === 0, credentials };
}

onCluster('of generated files', () => {
  test('every Secret that kubectl reads is judged, or its file is an error', { timeout: 900_000 }, async () => {
    const { files } = generatedManifests(AMOUNT);
    const folder = scratch(files);
    const { findings, errors } = await checked(files);
    const denied = new Set(
      findings
        .filter(({ action }) => action === 'deny')
        .flatMap(({ file, namespace, name, keys = [] }) =>
          keys.map((key) => `${basename(file)} ${namespace}/${name} ${key}`),
        ),
    );
    const broken = new Set(errors.map(({ file }) => basename(file)));
    const inTurn = pLimit(2);
    const read = await Promise.all(
      Object.keys(files).map(async (name) => ({ name, ...(await inTurn(readByKubectl, join(folder, name))) })),
    );

    const missed = read.flatMap(({ name, credentials }) =>
      credentials.map((one) => `${name} ${one}`).filter((one) => !denied.has(one) && !broken.has(name)),
    );
    expect(missed.map((one) => `${one}\n${files[one.split(' ')[0]]}`)).toEqual([]);
    // Calling every file an error would pass too.
    const accepted = read.filter(({ isAccepted }) => isAccepted);
    expect(accepted.filter(({ credentials }) => credentials.length > 0).length).toBeGreaterThan(AMOUNT / 2);
    expect(accepted.filter(({ name }) => broken.has(name)).length).toBeLessThan(AMOUNT / 20);
  });
});
