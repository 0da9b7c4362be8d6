// `locate` beside kubectl, and `check --live` with few and many credentials, on a real API server.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import pLimit from 'p-limit';
import { startControlPlane } from '../test/harness/control-plane.ts';
import { secret } from '../test/harness/manifests.ts';
import { must, run, scratchFile } from '../test/harness/processes.ts';
import { type Cost, measured, seconds } from './commands.ts';
import { alternate, show, showRatio } from './figures.ts';

const SECRETS = 20_000;

export async function values(): Promise<void> {
  const cluster = await startControlPlane();
  const passwords = Array.from({ length: SECRETS }, () => randomBytes(18).toString('base64url'));
  const inTurn = pLimit(16);
  async function create(password: string, index: number): Promise<void> {
    const stringData = {
      username: 'app',
      password,
      'app.ini': `port = 80\ntoken = ${randomBytes(400).toString('hex')}\n`,
    };
    const { status } = await cluster.api(
      'POST',
      '/api/v1/namespaces/default/secrets',
      secret('default', `app-${index}`, { stringData }),
    );
    assert.equal(status, 201);
  }
  await Promise.all(passwords.map((password, index) => inTurn(create, password, index)));

  const access = ['--kubeconfig', cluster.kubeconfig];
  const checking = (amount: number): (() => Promise<Cost>) => {
    const items = passwords
      .slice(0, amount)
      .map((password, index) => secret('a', `s${index}`, { stringData: { password } }));
    const file = scratchFile({ apiVersion: 'v1', kind: 'List', items });
    return measured(
      ['check', file, '--live', ...access],
      ({ findings }) => findings.filter(({ live }) => live).length === amount,
    );
  };
  const { kubectl, locate, one, many } = await alternate<Cost>(3, {
    async kubectl() {
      const start = performance.now();
      await must(run('sh', ['-c', 'kubectl get secrets -A -o json "$@" >/dev/null', 'sh', ...access]));
      return { seconds: (performance.now() - start) / 1000, memory: NaN };
    },
    locate: measured(
      ['locate', '--from-file', scratchFile(passwords[0]), ...access],
      ({ places }) => places.length === 1,
    ),
    one: checking(1),
    many: checking(1000),
  });
  console.log('locate, over 20,000 Secrets');
  show('time', seconds(locate), 2, ' s');
  show(
    'peak memory',
    locate.map(({ memory }) => memory),
    0,
    ' MiB',
  );
  showRatio('against "kubectl get secrets -A -o json"', seconds(locate), seconds(kubectl));
  showRatio('check --live, 1,000 credentials against one', seconds(many), seconds(one));
  await cluster.stop();
}
