import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { SECOND } from '../text/time.ts';
import type { Telemetry } from './record.ts';

const MAX_CONNECTIONS = 1024;

/** Up to this many connections that have had no answer yet are spared, so that a burst of new ones can get in. */
const ROOM_FOR_NEW = 256;

const LOG_INTERVAL = 10 * SECOND;

/** The address and port, which are the only public way to match a TLS socket with the TCP socket under it. */
const peerOf = ({ remoteAddress = '', remotePort = 0 }: Socket): string => `${remoteAddress} ${remotePort}`;

/** At the limit, the least useful connection makes room. Refusing the newest would let idle ones shut the API server out. */
export class ConnectionLimit {
  readonly #telemetry: Telemetry;
  /** Both by peer, the longest unused first. */
  readonly #unanswered = new Map<string, Socket>();
  readonly #answered = new Map<string, Socket>();
  #loggedAt = -Infinity;

  constructor(telemetry: Telemetry) {
    this.#telemetry = telemetry;
  }

  add(socket: Socket): void {
    if (this.#unanswered.size + this.#answered.size >= MAX_CONNECTIONS) this.#closeOne();
    const peer = peerOf(socket);
    this.#unanswered.set(peer, socket);
    socket.once('close', () => {
      for (const list of [this.#unanswered, this.#answered]) if (list.get(peer) === socket) list.delete(peer);
    });
  }

  /** A connection counts as useful once a review on it has been answered. */
  watch(secure: Socket, response: ServerResponse): void {
    const peer = peerOf(secure);
    response.once('finish', () => {
      const socket = this.#answered.get(peer) ?? this.#unanswered.get(peer);
      if (!socket || response.statusCode !== 200) return;
      this.#unanswered.delete(peer);
      this.#answered.delete(peer);
      this.#answered.set(peer, socket);
    });
  }

  #closeOne(): void {
    const list = this.#unanswered.size > ROOM_FOR_NEW ? this.#unanswered : this.#answered;
    const [longestUnused] = list;
    if (!longestUnused) return;
    const [peer, socket] = longestUnused;
    list.delete(peer);
    socket.destroy();
    this.#telemetry.metrics.dropped.inc({ reason: 'connection-limit' });
    if (performance.now() - this.#loggedAt < LOG_INTERVAL) return;
    this.#loggedAt = performance.now();
    this.#telemetry.log.warn(
      { limit: MAX_CONNECTIONS, peer },
      'too many connections; closing the longest idle to make room',
    );
  }
}
