import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { Router } from 'express';

type Handler = (request: IncomingMessage, response: ServerResponse) => void | Promise<void>;

export function send(response: ServerResponse, status: number, contentType: string, body: string): void {
  response.writeHead(status, { 'content-type': contentType, 'content-length': Buffer.byteLength(body) }).end(body);
}

/**
 * Mounts an express Router straight on Node's server. An express application would swap the prototypes of each
 * request and response, which costs more than judging a review does. So routes get Node's own objects.
 */
export function listenerFor(
  method: 'get' | 'post',
  routes: Readonly<Record<string, Handler>>,
  otherwise: (request: IncomingMessage, response: ServerResponse, error: unknown) => void,
): RequestListener {
  const router = Router();
  for (const [path, route] of Object.entries(routes)) router[method](path, route);
  return (request, response) => {
    // express's types ask for its extended objects, which the Router itself never uses.
    Reflect.apply(router, undefined, [request, response, (error: unknown) => otherwise(request, response, error)]);
  };
}
