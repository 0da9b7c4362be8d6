import { createServer } from 'node:http';
import { expect, test } from 'vitest';
import { secretgate } from '../harness/secretgate.ts';

test.each([
  [404, 'enable-grpc-gateway'],
  [503, 'clientAuth'],
  [400, 'common name'],
])("a %i from etcd's gateway is explained", async (status, words) => {
  const server = createServer((_, response) => response.writeHead(status).end());
  await new Promise((ready) => server.listen(0, '127.0.0.1', ready));
  const result = await secretgate(['encryption', 'status', `--etcd=http://127.0.0.1:${server.address().port}`]).finally(
    () => server.close(),
  );
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(words) });
});
