import type { RequestListener } from 'node:http';
import { createServer, type Server } from 'node:https';
import type { Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import { Problem } from '../text/problem.ts';
import { SECOND } from '../text/time.ts';
import { certificatesIn, expiryOf, leafOf, type Pair, startOf } from '../values/certificate.ts';
import { ConnectionLimit } from './connection-limit.ts';
import type { Telemetry } from './record.ts';
import { TryLater } from './watch-files.ts';

/** The API server keeps idle connections for 90 s, and does not retry a POST on one that we have closed. */
const KEEP_ALIVE = 120 * SECOND;
/** The chart gives a review 5 s, so nobody waits for a request slower than this. */
const REQUEST_TIMEOUT = 10 * SECOND;
/** Cuts off a client that never reads its answer. */
const SILENCE_TIMEOUT = 30 * SECOND;

export const TIMEOUTS = {
  headersTimeout: REQUEST_TIMEOUT,
  requestTimeout: REQUEST_TIMEOUT,
  connectionsCheckingInterval: SECOND,
};

export interface ClientCheck {
  /** Common names to admit. With none, any certificate from the client CA will do. */
  readonly names: readonly string[];
}

/** The HTTPS server, whose certificate and client CA can change while it runs. */
export class TlsServer {
  readonly server: Server;
  readonly #telemetry: Telemetry;
  readonly #clock: () => number;
  #pair?: Pair;
  #validFrom = 0;
  #clientCa?: string;
  #draining = false;

  constructor(listener: RequestListener, telemetry: Telemetry, clock: () => number, clients?: ClientCheck) {
    this.#clock = clock;
    this.#telemetry = telemetry;
    const connections = new ConnectionLimit(telemetry);
    const mutual = clients !== undefined;
    this.server = createServer(
      {
        ...TIMEOUTS,
        keepAliveTimeout: KEEP_ALIVE,
        handshakeTimeout: REQUEST_TIMEOUT,
        requestCert: mutual,
        rejectUnauthorized: mutual,
      },
      (request, response) => {
        if (this.#draining) response.setHeader('connection', 'close');
        connections.watch(request.socket, response);
        listener(request, response);
      },
    );
    this.server.on('connection', (socket: Socket) => connections.add(socket));
    this.server.timeout = SILENCE_TIMEOUT;
    if (clients?.names.length)
      this.server.prependListener('secureConnection', (socket) => this.#admit(socket, clients.names));
  }

  get hasPair(): boolean {
    return this.#pair !== undefined;
  }

  /** Whether callers would refuse the certificate as not valid yet. */
  get isPremature(): boolean {
    return this.#validFrom > this.#clock();
  }

  /** Throws, and keeps what it has, if the pair is unusable. */
  usePair(pair: Pair): void {
    const leaf = leafOf(pair);
    const now = this.#clock();
    const expiry = expiryOf(leaf);
    if (this.#pair && expiry < now) throw new Problem('the new TLS certificate has expired');
    if (this.#pair && !this.isPremature && startOf(leaf) > now)
      throw new TryLater(
        'the new TLS certificate is not valid yet; a clock is wrong, and it will be served once it is valid',
      );
    this.#validFrom = startOf(leaf);
    this.server.setSecureContext({ ...pair, ca: this.#clientCa });
    this.#pair = pair;
    this.#telemetry.metrics.certificateExpiry.set(expiry / SECOND);
  }

  useClientCa(ca: string): void {
    if (certificatesIn(ca).length === 0) throw new Problem('the client CA file holds no PEM certificate');
    if (this.#pair) this.server.setSecureContext({ ...this.#pair, ca });
    this.#clientCa = ca;
  }

  /** Keeps answering, but ends each connection after its answer, so that the API server moves to another replica. */
  drain(): void {
    this.#draining = true;
  }

  /** Resolves when the last answer is out. */
  close(): Promise<void> {
    return new Promise((resolve) => this.server.close(() => resolve()));
  }

  #admit(socket: TLSSocket, names: readonly string[]): void {
    const subject = socket.getPeerX509Certificate()?.subject.split('\n') ?? [];
    if (names.some((name) => subject.includes(`CN=${name}`))) return;
    this.#telemetry.log.warn({}, 'refused a client certificate whose common name is not among --tls-client-name');
    socket.destroy();
  }
}
