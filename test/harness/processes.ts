import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const running = new Set();
let scratchRoot;

process.on('exit', () => {
  for (const child of running) child.kill('SIGKILL');
  removeScratch();
});

export function removeScratch() {
  if (scratchRoot) rmSync(scratchRoot, { recursive: true, force: true, maxRetries: 3 });
  scratchRoot = undefined;
}

/** A new temporary folder, holding the given files. */
export function scratch(files = {}) {
  scratchRoot ??= mkdtempSync(join(tmpdir(), 'secretgate-'));
  const folder = mkdtempSync(join(scratchRoot, 'd'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(
      join(folder, name),
      typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content),
    );
  }
  return folder;
}

export const scratchFile = (content, name = 'file.yaml') => join(scratch({ [name]: content }), name);

/** Starts a program and gathers its output. No child ever sees the developer's own cluster. */
export function start(program, args, { env, input, ...options } = {}) {
  const isolated = {
    KUBECONFIG: '',
    KUBERNETES_SERVICE_HOST: '',
    ...(env?.HOME === undefined && program === process.execPath && { HOME: scratch() }),
    // The program needs none of this machine's own authorities, and reading them slows each of its starts.
    ...(program === process.execPath && { NODE_EXTRA_CA_CERTS: undefined }),
  };
  const child = spawn(program, args, { ...options, env: { ...process.env, ...isolated, ...env } });
  running.add(child);
  const handle = {
    child,
    stdout: '',
    stderr: '',
    status: undefined,
    get output() {
      return this.stdout + this.stderr;
    },
    async stop(signal = 'SIGKILL') {
      child.kill(signal);
      child.stdout?.resume();
      return (await handle.ended).status;
    },
  };
  child.stdout?.setEncoding('utf8').on('data', (text) => (handle.stdout += text));
  child.stderr?.setEncoding('utf8').on('data', (text) => (handle.stderr += text));
  child.stdin?.on('error', () => {}).end(input);
  handle.ended = once(child, 'close').then(([status, signal]) => {
    running.delete(child);
    handle.status = status ?? signal;
    return { status: handle.status, stdout: handle.stdout, stderr: handle.stderr, output: handle.output };
  });
  return handle;
}

export const run = (program, args, options) => start(program, args, options).ended;

export async function must(pending) {
  const result = await pending;
  if (result.status !== 0) throw new Error(`Exit status ${result.status}:\n${result.output}`);
  return result;
}

/** Waits until a condition gives something truthy, and returns that. */
export async function until(what, condition, timeout = 90_000) {
  let failure;
  for (const end = Date.now() + timeout; Date.now() < end; await sleep(100)) {
    try {
      const result = await condition();
      if (result) return result;
    } catch (error) {
      failure = error;
    }
  }
  throw new Error(`Gave up waiting for ${what}`, { cause: failure });
}

let handedOut = Math.floor(Math.random() * 2000);

/** Below the range of outgoing connections, and apart from other workers', so that it stays free until it is used. */
export async function freePort() {
  for (;;) {
    const port = 20_000 + (Number(process.env.VITEST_POOL_ID ?? 0) % 6) * 2000 + (handedOut++ % 2000);
    const server = createServer().listen(port, '127.0.0.1');
    if (await once(server, 'listening').catch(() => false)) {
      await once(server.close(), 'close');
      return port;
    }
  }
}
