import pLimit from 'p-limit';
import type { Cluster } from '../cluster/client.ts';
import { pathTo, resourceOf } from '../cluster/paths.ts';
import { watchList } from '../cluster/watch.ts';
import { CONFIG_MAP } from '../kinds/config-map.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { redactError } from '../logging/redact.ts';
import { defaultPolicy, type Policy, POLICY_KEY } from '../policy/policy.ts';
import { fieldsAt } from '../text/fields.ts';
import { qualifiedName } from '../text/words.ts';
import { parsePolicyApart } from './parse-policy.ts';
import type { Telemetry } from './record.ts';
import { watchFiles } from './watch-files.ts';

export interface PolicySource {
  readonly policyFile?: string;
  /** The ConfigMap that the file is mounted from. The API tells of a change long before the kubelet does. */
  readonly policyConfigMap?: ObjectName;
  readonly cluster?: Cluster;
}

/** Calls back with each version of the policy in a ConfigMap. Returns the function that says whether it is up to date. */
function watchConfigMap(
  cluster: Cluster,
  { namespace, name }: ObjectName,
  onPolicy: (bytes: Buffer) => void,
  { log }: Telemetry,
): () => boolean {
  let state: 'starting' | 'following' | 'failing' = 'starting';
  function changed(object: unknown, isDeleted: boolean): void {
    const content = fieldsAt(object, 'data')[POLICY_KEY];
    if (!isDeleted && typeof content === 'string') onPolicy(Buffer.from(content));
  }
  void watchList(
    cluster,
    pathTo(resourceOf(CONFIG_MAP), namespace),
    { fieldSelector: `metadata.name=${name}` },
    {
      changed,
      async replace(pages) {
        for await (const page of pages) for (const object of page) changed(object, false);
        state = 'following';
      },
      failed(error) {
        if (state !== 'failing')
          log.warn(
            { error: redactError(error) },
            "cannot watch the policy's ConfigMap; changes come through the file meanwhile",
          );
        state = 'failing';
      },
    },
  );
  return () => state === 'following';
}

/** Returns the function that gives the last good policy. A file that is broken at the start throws. */
export async function livePolicy(
  { policyFile: file, policyConfigMap: configMap, cluster }: PolicySource,
  telemetry: Telemetry,
  onChange: () => void = () => undefined,
): Promise<() => Policy> {
  const { log, metrics } = telemetry;
  let policy = defaultPolicy({ reason: 'none given' });
  let latest: Buffer | undefined;
  /** After a file that could not be read, even the same policy counts as a reload, so that the failure is cleared. */
  let wasUnreadable = false;
  let isFollowing = (): boolean => false;
  metrics.policyCurrent.set(1);

  async function load(bytes: Buffer, origin: string): Promise<void> {
    latest = bytes;
    policy = await parsePolicyApart(bytes, origin);
    onChange();
  }
  const inTurn = pLimit(1);
  function reload(bytes: Buffer, origin: string): Promise<void> {
    return inTurn(async () => {
      if (latest?.equals(bytes) && !wasUnreadable) return;
      wasUnreadable = false;
      await load(bytes, origin).then(succeeded, failed);
    });
  }
  function succeeded(): void {
    metrics.policyReloads.inc({ result: 'success' });
    metrics.policyCurrent.set(1);
    log.info({ mode: policy.mode, sha256: policy.digest }, 'policy reloaded');
  }
  function failed(error: unknown): void {
    metrics.policyReloads.inc({ result: 'failure' });
    metrics.policyCurrent.set(0);
    log.error(
      { error: redactError(error) },
      'the policy file is broken; the last good policy stays in force until it is fixed',
    );
  }

  if (file !== undefined) {
    await watchFiles([file], {
      async load([bytes = Buffer.of()]) {
        if (!latest) await load(bytes, file);
        // The file trails the API, and would bring an older policy back.
        else if (!isFollowing()) await reload(bytes, file);
      },
      succeeded: () => undefined,
      failed(error) {
        wasUnreadable = true;
        failed(error);
      },
    });
  }
  if (cluster && configMap)
    isFollowing = watchConfigMap(
      cluster,
      configMap,
      (bytes) => void reload(bytes, `ConfigMap ${qualifiedName(configMap)}`),
      telemetry,
    );
  return () => policy;
}
