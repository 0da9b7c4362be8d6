// Not client-node's runner, which puts the plugin's output in its errors and gives it no terminal to prompt on.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text as textOf } from 'node:stream/consumers';
import { isatty } from 'node:tty';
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

/** Runs a kubeconfig's credential plugin. `clusterInfo` gives what it is told about the cluster, if it asks. */
export async function runPlugin(exec: ExecEntry, clusterInfo: () => object): Promise<ExecCredential> {
  // Its arguments and its output can be credentials, so an error gives only its name.
  const failure = (how: string): Problem =>
    new Problem(`the kubeconfig's credential plugin ${quote(exec.command)} ${how}`);
  const interactive = exec.interactiveMode !== 'Never' && isatty(0);
  if (exec.interactiveMode === 'Always' && !interactive) throw failure('needs a terminal, and standard input is none');
  const info = {
    apiVersion: exec.apiVersion,
    kind: 'ExecCredential',
    spec: { interactive, cluster: exec.provideClusterInfo ? clusterInfo() : undefined },
  };
  const child = spawn(exec.program, exec.args, {
    env: {
      ...process.env,
      ...Object.fromEntries(exec.env.map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify(info),
    },
    // As under kubectl, it prompts and complains on standard error.
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
  });
  const [output] = await Promise.all([textOf(child.stdout), once(child, 'close')]).catch((error: unknown) => {
    const hint = exec.installHint === '' ? '' : `. ${clip(exec.installHint.replace(/\s+/g, ' '))}`;
    throw failure(`could not be started: ${causeOf(error)}${hint}`);
  });
  if (child.signalCode) throw failure(`was ended by ${child.signalCode}`);
  if (child.exitCode !== 0) throw failure(`ended with exit status ${child.exitCode}`);
  const credential = credentialSchema.safeParse(parseJson(output)).data?.status;
  if (!credential || (credential.token === '' && credential.clientKeyData === ''))
    throw failure('printed no ExecCredential with a token or a certificate');
  return credential;
}
