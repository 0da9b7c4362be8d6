import { once } from 'node:events';
import type { Server } from 'node:net';
import { causeOf, Problem } from '../text/problem.ts';
import { printable } from '../text/words.ts';

/** Resolves to the port, which the system picks when 0 is asked for. */
export async function listen(server: Server, host: string, port: number): Promise<number> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new Problem(`cannot listen on ${printable(host)} port ${port}: ${causeOf(error)}`);
  }
  const address = server.address();
  return typeof address === 'object' && address ? address.port : port;
}
