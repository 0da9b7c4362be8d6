import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { WatchState } from '../admission/canary.ts';
import type { Cluster } from '../cluster/client.ts';
import { pathTo, resourceOf } from '../cluster/paths.ts';
import { Watch } from '../cluster/watch.ts';
import { CONFIG_MAP } from '../kinds/config-map.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { redactError } from '../logging/redact.ts';
import type { PolicyOrigin } from '../policy/origin.ts';
import { defaultPolicy, type Policy, POLICY_KEY } from '../policy/policy.ts';
import { describePolicy } from '../report/policy.ts';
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

/** A text that is offered as the policy. */
interface Version {
  readonly bytes: Buffer;
  readonly origin: PolicyOrigin & { readonly source: 'file' | 'installed' };
}

/** Where changes come from: the ConfigMap while it can be watched and holds a policy, and otherwise the file. */
type State =
  | { readonly source: 'file'; readonly because?: 'the ConfigMap is absent' | 'the ConfigMap cannot be watched' }
  /** `fileAhead`: what has been put into the file meanwhile, other than by the kubelet from this ConfigMap. */
  | { readonly source: 'ConfigMap'; readonly fileAhead?: Version };

/** The file trails the ConfigMap by a minute or two, and so by fewer versions than this. */
const VERSIONS_REMEMBERED = 100;

const digestOf = ({ bytes }: Version): string => createHash('sha256').update(bytes).digest('hex');

/** The last good policy of a file and of the ConfigMap behind it. */
export class LivePolicy {
  readonly #telemetry: Telemetry;
  readonly #onChange: () => void;
  readonly #inTurn = pLimit(1);
  readonly #fromConfigMap = new LRUCache<string, true>({ max: VERSIONS_REMEMBERED });
  #policy = defaultPolicy({ reason: 'none given' });
  #state: State = { source: 'file' };
  #watchState?: WatchState;
  /** The last version that was tried. */
  #latest?: { readonly bytes: Buffer; readonly isGood: boolean };
  /** What each source holds now. */
  readonly #offered: Partial<Record<State['source'], Buffer | 'unreadable'>> = {};
  /** The file has yet to get the ConfigMap's last version, and may get earlier ones first. */
  #fileTrails = false;

  constructor(telemetry: Telemetry, onChange: () => void) {
    this.#telemetry = telemetry;
    this.#onChange = onChange;
  }

  get policy(): Policy {
    return this.#policy;
  }

  /** Undefined if no ConfigMap is watched. */
  get watchState(): WatchState | undefined {
    return this.#watchState;
  }

  /** Whether the policy in force is the one that its source holds now. */
  get isCurrent(): boolean {
    const offered = this.#offered[this.#state.source];
    if (offered === 'unreadable') return false;
    return !(offered && this.#latest?.isGood === false && offered.equals(this.#latest.bytes));
  }

  /** Throws if the file is broken at the start. */
  async start({ policyFile, policyConfigMap, cluster }: PolicySource): Promise<void> {
    if (policyFile !== undefined) await this.#followFile(policyFile);
    if (cluster && policyConfigMap) this.#followConfigMap(cluster, policyConfigMap);
  }

  #followFile(file: string): Promise<void> {
    return watchFiles([file], {
      load: async ([bytes = Buffer.of()]) => {
        const version: Version = { bytes, origin: { source: 'file', file } };
        this.#offered.file = bytes;
        this.#fileTrails &&= !this.#holds('ConfigMap', bytes);
        if (!this.#latest) await this.#load(version);
        else if (this.#state.source === 'ConfigMap') this.#passOverFile(version);
        else if (!this.#fileTrails || !this.#fromConfigMap.has(digestOf(version))) await this.#reload(version);
        else
          this.#telemetry.log.info({}, 'the policy file has an older version of the ConfigMap, which is passed over');
      },
      succeeded: () => undefined,
      failed: (error) => {
        this.#offered.file = 'unreadable';
        if (this.#state.source === 'file') this.#reportFailure(error);
        else
          this.#telemetry.log.warn({ error: redactError(error) }, 'cannot read the policy file; its ConfigMap counts');
      },
    });
  }

  #holds(source: State['source'], bytes: Buffer): boolean {
    const offered = this.#offered[source];
    return offered instanceof Buffer && offered.equals(bytes);
  }

  #passOverFile(version: Version): void {
    const isAhead = !this.#fromConfigMap.has(digestOf(version));
    this.#state = { source: 'ConfigMap', fileAhead: isAhead ? version : undefined };
    if (isAhead) this.#telemetry.log.warn({}, 'the policy file has changed, but its ConfigMap counts while it exists');
  }

  #followConfigMap(cluster: Cluster, configMap: ObjectName): void {
    const changed = (object: unknown): void => {
      const content = fieldsAt(object, 'data')[POLICY_KEY];
      if (typeof content !== 'string') this.#fallBackToFile('the ConfigMap is absent');
      else this.#takeConfigMap({ bytes: Buffer.from(content), origin: { source: 'installed', configMap } });
    };
    this.#watchState = 'starting';
    const query = { fieldSelector: `metadata.name=${configMap.name}` };
    new Watch(cluster, pathTo(resourceOf(CONFIG_MAP), configMap.namespace), query, {
      changed: (object, isDeleted) => changed(isDeleted ? undefined : object),
      async replace(pages) {
        let found;
        for await (const [object] of pages) found ??= object;
        changed(found);
      },
      following: () => {
        this.#watchState = 'following';
      },
      failed: (error) => {
        this.#watchState = 'broken';
        this.#fallBackToFile('the ConfigMap cannot be watched', error);
      },
    }).start();
  }

  #takeConfigMap(version: Version): void {
    if (this.#state.source === 'file' && this.#state.because)
      this.#telemetry.log.info({}, 'changes of the policy now come through its ConfigMap');
    if (!this.#holds('ConfigMap', version.bytes) || this.#state.source === 'file')
      this.#state = { source: 'ConfigMap' };
    this.#offered.ConfigMap = version.bytes;
    this.#fileTrails = !this.#holds('file', version.bytes);
    this.#fromConfigMap.set(digestOf(version), true);
    void this.#reload(version);
  }

  /** The file as it stands may be older than the policy in force, so only a change of it counts. */
  #fallBackToFile(because: Extract<State, { source: 'file' }>['because'], error?: unknown): void {
    const before = this.#state;
    this.#state = { source: 'file', because };
    if (before.source === 'file' && before.because === because) return;
    const { log } = this.#telemetry;
    if (error === undefined)
      log.warn({}, 'the ConfigMap is absent; changes of the policy come through the file meanwhile');
    else
      log.warn(
        { error: redactError(error) },
        "cannot watch the policy's ConfigMap; changes come through the file meanwhile",
      );
    if (before.source === 'ConfigMap' && before.fileAhead) void this.#reload(before.fileAhead);
  }

  async #load({ bytes, origin }: Version): Promise<void> {
    const title = origin.source === 'file' ? origin.file : `ConfigMap ${qualifiedName(origin.configMap)}`;
    this.#policy = { ...(await parsePolicyApart(bytes, title)), origin };
    this.#latest = { bytes, isGood: true };
  }

  #reload(version: Version): Promise<void> {
    const { log, metrics } = this.#telemetry;
    return this.#inTurn(async () => {
      if (this.#latest?.bytes.equals(version.bytes)) return;
      try {
        await this.#load(version);
      } catch (error) {
        this.#latest = { bytes: version.bytes, isGood: false };
        this.#reportFailure(error);
        return;
      }
      const { mode, digest, origin } = this.#policy;
      metrics.policyReloads.inc({ result: 'success' });
      log.info({ mode, sha256: digest, policy: describePolicy(origin) }, 'policy reloaded');
      this.#onChange();
    });
  }

  #reportFailure(error: unknown): void {
    this.#telemetry.metrics.policyReloads.inc({ result: 'failure' });
    this.#telemetry.log.error(
      { error: redactError(error), source: this.#state.source },
      'the policy file is broken; the last good policy stays in force until it is fixed',
    );
  }
}
