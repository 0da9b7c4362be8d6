import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { connect } from 'node:tls';

export interface Target {
  readonly port: number;
  readonly path: string;
  readonly ca: string;
}

interface Connection {
  readonly send: (request: Buffer) => Promise<void>;
  readonly close: () => void;
}

/** Raw HTTP, because Node's own client costs more than the servers under test and would be what is measured. */
async function open({ port, ca }: Target): Promise<Connection> {
  const socket = connect({ host: '127.0.0.1', port, ca }).setNoDelay(true).setEncoding('latin1');
  await once(socket, 'secureConnect');
  let [received, answered] = ['', (): void => {}];
  socket.on('data', (chunk: string) => {
    received += chunk;
    const head = received.indexOf('\r\n\r\n');
    if (head === -1 || received.length < head + 4 + Number(/content-length: (\d+)/i.exec(received)?.[1])) return;
    if (!received.startsWith('HTTP/1.1 200')) throw new Error(received.slice(0, 200));
    received = '';
    answered();
  });
  return {
    send: (request) =>
      new Promise((resolve) => {
        answered = resolve;
        socket.write(request);
      }),
    close: () => void socket.destroy(),
  };
}

async function withConnections<T>(
  target: Target,
  bodies: readonly string[],
  use: (connections: Connection[], next: () => Buffer) => Promise<T>,
): Promise<T> {
  const head = `POST ${target.path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json`;
  const requests = bodies.map((body) =>
    Buffer.from(`${head}\r\nContent-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`),
  );
  const connections = await Promise.all(Array.from({ length: 16 }, () => open(target)));
  let turn = 0;
  const result = await use([...connections], () => requests[turn++ % requests.length]);
  for (const connection of connections) connection.close();
  return result;
}

/** Answers per second, with every connection always busy. */
export function topRate(target: Target, bodies: readonly string[], seconds: number): Promise<number> {
  return withConnections(target, bodies, async (connections, next) => {
    const start = performance.now();
    let answers = 0;
    await Promise.all(
      connections.map(async ({ send }) => {
        for (; performance.now() - start < seconds * 1000; answers++) await send(next());
      }),
    );
    return answers / ((performance.now() - start) / 1000);
  });
}

/** Milliseconds from when each request was due, so that a pause counts against every request that it delays. */
export function latenciesAt(
  rate: number,
  target: Target,
  bodies: readonly string[],
  seconds: number,
): Promise<number[]> {
  return withConnections(target, bodies, async (idle, next) => {
    const [start, total] = [performance.now(), Math.round(rate * seconds)];
    const latencies: number[] = [];
    for (let sent = 0; latencies.length < total; await nextTurn()) {
      const due = start + (sent * 1000) / rate;
      const connection = sent < total && performance.now() >= due ? idle.shift() : undefined;
      if (!connection) continue;
      sent++;
      void connection.send(next()).then(() => {
        latencies.push(performance.now() - due);
        idle.push(connection);
      });
    }
    return latencies;
  });
}
