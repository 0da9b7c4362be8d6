import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, test } from 'vitest';
import { connect } from '../../src/cli/connect.ts';
import { withTurnsForLargeAnswers } from '../../src/cluster/large-answers.ts';
import { kubeconfigFor } from '../harness/secretgate.ts';

test("one namespace's large answers take turns, and hold up neither its small ones nor another's", async () => {
  const stalled = [];
  const server = createServer(({ url }, response) => {
    response.write(url.endsWith('small') ? '"' : `"${'x'.repeat(100_000)}`);
    if (url.endsWith('stalled')) stalled.push(response);
    else response.end('"');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const direct = await connect({ kubeconfig: kubeconfigFor(`http://127.0.0.1:${server.address().port}`) });
  const turns = { asked: 0, taken: 0 };
  const counting = (path, { whenLarge }) =>
    direct.call(path, {
      whenLarge(readRest) {
        turns.asked++;
        return whenLarge(() => (turns.taken++, readRest()));
      },
    });
  const cluster = withTurnsForLargeAnswers({ call: counting });

  const flood = Array.from({ length: 20 }, () => cluster.call('/api/v1/namespaces/flood/stalled'));
  await expect.poll(() => turns).toEqual({ asked: 20, taken: 2 });
  expect((await cluster.call('/api/v1/namespaces/flood/small')).body).toBe('');
  expect((await cluster.call('/api/v1/namespaces/shop/large')).body).toHaveLength(100_000);
  for (const response of stalled) response.end('"');
  expect((await Promise.all(flood)).map(({ body }) => body.length)).toEqual(Array(20).fill(100_000));
  server.close().closeAllConnections();
});
