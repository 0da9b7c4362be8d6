import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http2';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { scratch } from './processes.ts';

// Every field of these protobuf messages is bytes or text, and shorter than 128 bytes, so a length is one byte.
const message = (...fields) =>
  Buffer.concat(
    fields.flatMap((field, index) => [Buffer.of(((index + 1) << 3) | 2, field.length), Buffer.from(field)]),
  );
const firstField = (bytes) => bytes.subarray(2, 2 + bytes[1]);

/** A KMS v2 plugin: gRPC on a Unix socket, with a key that lives as long as it does. */
export async function startKms() {
  const [key, iv, socket] = [randomBytes(32), randomBytes(16), join(scratch(), 'kms.sock')];
  const calls = [];
  const methods = {
    Status: () => message('v2', 'ok', 'key-1'),
    Encrypt: (plain) => message(createCipheriv('aes-256-ctr', key, iv).update(plain), 'key-1'),
    Decrypt: (sealed) => message(createDecipheriv('aes-256-ctr', key, iv).update(sealed)),
  };
  const server = createServer(async (request, response) => {
    const method = request.url.split('/').at(-1);
    calls.push(method);
    // A gRPC frame is a flag, a length of four bytes, and the message.
    const reply = methods[method](firstField((await buffer(request)).subarray(5)));
    response.setHeader('content-type', 'application/grpc');
    response.addTrailers({ 'grpc-status': '0' });
    response.end(Buffer.concat([Buffer.of(0, 0, 0, 0, reply.length), reply]));
  }).on('session', (session) => session.on('error', () => {}));
  await once(server.listen(socket), 'listening');
  return { endpoint: `unix://${socket}`, calls, stop: () => server.close() };
}
