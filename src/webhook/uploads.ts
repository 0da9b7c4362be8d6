import type { IncomingMessage } from 'node:http';
import { Problem } from '../text/problem.ts';

const MIB = 1024 * 1024;

/** An update of a 1 MiB Secret is a review of 2.8 MB, and annotations add to that. */
export const MAX_BODY_BYTES = 7 * MIB;

/** Past this much in memory, all large uploads but one are paused, and wait unread in the kernel's buffers. */
const PAUSE_ABOVE = 24 * MIB;

/** An ordinary review. It is never paused, refused or made to wait behind a large one. */
export const SMALL_BODY_BYTES = 16 * 1024;

/** Past this much in memory, a large upload is refused. */
const MAX_HELD = 64 * MIB;

/** A large upload is also refused when the paused ones have more than this yet to send. */
const MAX_BACKLOG = 192 * MIB;

/** While memory is short, an upload is cut off if it sends less than `bytes` over `checks` checks in a row. */
const STALL = { bytes: 16 * 1024, checks: 8, everyMs: 100 };

export class BadRequest extends Problem {
  readonly status: number;

  constructor(status: number, cause: string) {
    super(cause);
    this.status = status;
  }
}

export const tooLarge = (): BadRequest => new BadRequest(413, 'the body is larger than the limit of 7 MiB');
export const overloaded = (): BadRequest => new BadRequest(429, 'too many reviews are in flight; run more replicas');

interface Upload {
  readonly request: IncomingMessage;
  readonly length: number;
  readonly fail: (error: BadRequest) => void;
  received: number;
  /** How much it had sent when it last made progress, and how many checks ago that was. */
  progress: { bytes: number; checks: number };
}

const remaining = ({ length, received }: Upload): number => length - received;
const nearerToDone = (one: Upload, other: Upload): Upload => (remaining(other) < remaining(one) ? other : one);

/** Reads bodies within one bound on their memory. It counts what has arrived, so a stalled upload keeps nobody waiting. */
export class Uploads {
  readonly #reading = new Set<Upload>();
  readonly #paused = new Set<Upload>();
  /** The one that goes on while the others are paused. */
  #leader?: Upload;
  #held = 0;
  #timer?: NodeJS.Timeout;

  /** The body counts as held until it is released. */
  read(request: IncomingMessage, length: number): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      const fail = (error: BadRequest): void => {
        if (!this.#forget(upload)) return;
        chunks.length = 0;
        request.resume();
        this.release(upload.received);
        reject(error);
      };
      const upload: Upload = { request, length, fail, received: 0, progress: { bytes: 0, checks: 0 } };
      this.#reading.add(upload);
      request.on('data', (chunk: Buffer) => {
        if (!this.#reading.has(upload)) return;
        chunks.push(chunk);
        this.#count(upload, chunk.length);
      });
      request.on('end', () => {
        if (!this.#forget(upload)) return;
        resolve(Buffer.concat(chunks));
        // The listeners live as long as the request, and would keep the chunks.
        chunks.length = 0;
      });
      request.on('error', () => fail(new BadRequest(400, 'the connection ended before the body did')));
    });
  }

  release(bytes: number): void {
    this.#held -= bytes;
    this.#resumeWhatFits();
  }

  #resumeWhatFits(): void {
    if (this.#paused.size === 0) return;
    if (this.#held <= PAUSE_ABOVE) {
      for (const upload of this.#paused) this.#resume(upload);
    } else if (!this.#leader) {
      this.#leader = [...this.#paused].reduce(nearerToDone);
      this.#resume(this.#leader);
    }
  }

  #count(upload: Upload, bytes: number): void {
    upload.received += bytes;
    this.#held += bytes;
    if (upload.received > MAX_BODY_BYTES) upload.fail(tooLarge());
    else if (this.#held > PAUSE_ABOVE && upload.received > SMALL_BODY_BYTES && upload !== this.#leader)
      this.#holdBack(upload);
  }

  #holdBack(upload: Upload): void {
    this.#timer ??= setInterval(() => this.#cutOffStalled(), STALL.everyMs).unref();
    const backlog = [...this.#paused].reduce((sum, other) => sum + remaining(other), remaining(upload));
    if (this.#held > MAX_HELD || backlog > MAX_BACKLOG) upload.fail(overloaded());
    else if (remaining(upload) > 0) {
      upload.request.pause();
      this.#paused.add(upload);
    }
  }

  #resume(upload: Upload): void {
    this.#paused.delete(upload);
    upload.progress.checks = 0;
    upload.request.resume();
  }

  /** Counted in checks and not in time: while the process is busy judging, no upload can make progress. */
  #cutOffStalled(): void {
    for (const upload of this.#reading) {
      if (this.#paused.has(upload) || upload.received <= SMALL_BODY_BYTES) continue;
      const hasProgressed = upload.received - upload.progress.bytes >= STALL.bytes;
      if (hasProgressed) upload.progress = { bytes: upload.received, checks: 0 };
      else upload.progress.checks++;
      if (upload.progress.checks >= STALL.checks)
        upload.fail(new BadRequest(408, 'the upload stalled while others were waiting'));
    }
    this.#resumeWhatFits();
    if (this.#held > PAUSE_ABOVE) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  /** Returns whether it was still being read. */
  #forget(upload: Upload): boolean {
    if (upload === this.#leader) this.#leader = undefined;
    this.#paused.delete(upload);
    return this.#reading.delete(upload);
  }
}
