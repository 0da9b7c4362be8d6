import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';

export async function request(url, { body, ...options } = {}) {
  const payload = body === undefined || typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body);
  const headers = {
    'content-type': 'application/json',
    ...(payload && { 'content-length': Buffer.byteLength(payload) }),
    ...options.headers,
  };
  const sent = (url.startsWith('https') ? https : http).request(url, {
    method: payload ? 'POST' : 'GET',
    ...options,
    headers,
  });
  const [response] = await once(sent.end(payload), 'response');
  const { socket } = response;
  const certificate = socket.getPeerCertificate?.();
  const answer = await text(response);
  const json = response.headers['content-type']?.includes('json') && answer ? JSON.parse(answer) : undefined;
  return { status: response.statusCode, headers: response.headers, text: answer, body: json, certificate };
}

/** A loopback server that answers from a function, and remembers what it was asked. */
export async function fakeServer(answer, tls) {
  const requests = [];
  const listener = async (incoming, response) => {
    const body = await text(incoming).catch(() => '');
    const url = new URL(incoming.url, 'http://localhost');
    const seen = { method: incoming.method, url, headers: incoming.headers, body: body && JSON.parse(body) };
    requests.push(seen);
    const { status = 200, headers, body: reply = {} } = await answer(seen);
    response.writeHead(status, { 'content-type': 'application/json', ...headers });
    response.end(typeof reply === 'string' ? reply : JSON.stringify(reply));
  };
  const server = tls ? https.createServer(tls, listener) : http.createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}`,
    requests,
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}
