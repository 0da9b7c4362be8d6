import { readingsOf } from '../inventory/freshness.ts';
import { asRead } from '../inventory/read-secret.ts';
import { NEW_NAME_ADVICE, restartCommandOf } from '../inventory/restart-command.ts';
import { timeOf } from '../text/time.ts';
import { count } from '../text/words.ts';
import { namedSecrets } from '../values/naming.ts';
import { offlineRule } from './rule.ts';

export const staleConsumer = offlineRule({
  id: 'stale-consumer',
  defaultAction: 'warn',
  places: ['audit'],
  takes: ['referrer'],
  selectors: [],
  summary: "a container runs with a value that may be older than its Secret's",
  explanation: `A container reads env, envFrom and subPath mounts once, as it starts. Kubernetes does not record when a
value changed, only when its writer last wrote, so a relabelling by the same writer looks like a change.

Restart the workload. "secretgate rotation NS/NAME" lists each container.`,
  check({ inventory, referrer, now }) {
    const { namespace } = referrer.metadata;
    const behind = inventory.podsOf(referrer).flatMap((pod) =>
      [...new Set(pod.references.map(({ name }) => name))].flatMap((name) => {
        const secret = inventory.secret({ namespace, name });
        return (secret ? readingsOf(pod, asRead(inventory, secret, now)) : [])
          .filter(({ freshness }) => freshness === 'behind')
          .map((reading) => ({ ...reading, name }));
      }),
    );
    const [first] = behind;
    if (!first) return [];
    const containers = new Set(behind.map(({ pod, container }) => `${pod.metadata.name} ${container}`));
    const latest = behind.reduce((time, { changedAt = 0 }) => Math.max(time, changedAt), 0);
    const when = latest > 0 ? `, which changed no later than ${timeOf(latest)}` : '';
    const secrets = [...new Set(behind.map(({ name }) => name))];
    return [
      {
        secrets,
        cause: `${count(containers.size, 'container')} may hold an old value, having started before the last write to ${namedSecrets(secrets)}${when}.`,
        fix: first.doubt === 'made again' ? NEW_NAME_ADVICE : `Restart it: ${restartCommandOf(inventory, first.pod)}`,
      },
    ];
  },
});
