import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { text as textOf } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import pLimit from 'p-limit';
import * as z from 'zod';
import { text } from '../kinds/shape.ts';
import { causeOf, Problem } from '../text/problem.ts';
import { clip, quote } from '../text/words.ts';
import { parseJson } from '../yaml/json.ts';
import type { ExecEntry } from './kubeconfig-file.ts';

const credentialSchema = z.object({
  status: z.object({ token: text, clientCertificateData: text, clientKeyData: text, expirationTimestamp: text }),
});
export type ExecCredential = z.output<typeof credentialSchema>['status'];

async function runPlugin(exec: ExecEntry, folder: string, cluster: object): Promise<ExecCredential> {
  // Its arguments and its output can be credentials, so an error gives only its name.
  const failure = (how: string): Problem =>
    new Problem(`the kubeconfig's credential plugin ${quote(exec.command)} ${how}`);
  const interactive = exec.interactiveMode !== 'Never' && isatty(0);
  if (exec.interactiveMode === 'Always' && !interactive) throw failure('needs a terminal, and standard input is none');
  const info = {
    apiVersion: exec.apiVersion,
    kind: 'ExecCredential',
    spec: { interactive, cluster: exec.provideClusterInfo ? cluster : undefined },
  };
  const child = spawn(/[\\/]/.test(exec.command) ? resolve(folder, exec.command) : exec.command, exec.args, {
    env: {
      ...process.env,
      ...Object.fromEntries(exec.env.map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify(info),
    },
    // As under kubectl, it prompts and complains on standard error.
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
  });
  const [output] = await Promise.all([textOf(child.stdout), once(child, 'close')]).catch((error: unknown) => {
    throw failure(
      `could not be started: ${causeOf(error)}${exec.installHint && `. ${clip(exec.installHint.replace(/\s+/g, ' '))}`}`,
    );
  });
  if (child.exitCode !== 0)
    throw failure(child.signalCode ? `was ended by ${child.signalCode}` : `ended with exit status ${child.exitCode}`);
  const { status } = credentialSchema.safeParse(parseJson(output)).data ?? {};
  if (!status || (status.token === '' && status.clientKeyData === ''))
    throw failure('printed no ExecCredential with a token or a certificate');
  return status;
}

/** Runs a plugin once for all requests, and again when its credential ends. `cluster` is what it may be told. */
export function execPlugin(exec: ExecEntry, folder: string, cluster: object): () => Promise<ExecCredential> {
  const inTurn = pLimit(1);
  let last: ExecCredential | undefined;
  return () =>
    inTurn(async () => {
      if (!last || Date.parse(last.expirationTimestamp) <= Date.now()) last = await runPlugin(exec, folder, cluster);
      return last;
    });
}
