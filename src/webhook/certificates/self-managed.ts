import type { V1Secret } from '@kubernetes/client-node';
import { type Cluster, hasStatus } from '../../cluster/client.ts';
import type { Plain } from '../../cluster/model.ts';
import { pathTo, SECRETS } from '../../cluster/paths.ts';
import { readSecret } from '../../cluster/secrets.ts';
import { CONFIGURATION_KINDS, readConfiguration, setCaBundle } from '../../cluster/webhook-configurations.ts';
import type { ObjectName } from '../../kinds/metadata.ts';
import { toBase64, valueOf } from '../../kinds/secret.ts';
import { SECOND } from '../../text/time.ts';
import { certificatesIn, type Pair, startOf } from '../../values/certificate.ts';
import { type CertificateSpec, renew, type StoredCertificates } from './renewal.ts';

const DEADLINE = 5 * SECOND;
const CONFLICT_RETRIES = 3;

/** How often a replica looks at the Secret. A very short-lived certificate is looked at more often still. */
const INTERVAL = { serving: 3 * SECOND, starting: SECOND / 2 };
const MIN_LOOKS_PER_LIFETIME = 40;

export interface SelfManaged extends CertificateSpec {
  readonly cluster: Cluster;
  readonly secret: ObjectName;
  /** The name of both webhook configurations. */
  readonly configuration: string;
}

/** One replica's part in keeping a shared certificate. Each write names a resourceVersion, so one replica wins. */
export class CertificateKeeper {
  readonly #settings: SelfManaged;
  readonly #serve: (pair: Pair) => void;
  #served?: StoredCertificates;
  /** Since when the same bundle and certificate have been both stored and published. */
  #steady?: { readonly material: string; readonly since: number };

  constructor(settings: SelfManaged, serve: (pair: Pair) => void) {
    this.#settings = settings;
    this.#serve = serve;
  }

  get interval(): number {
    const usual = this.#served ? INTERVAL.serving : INTERVAL.starting;
    return Math.min(usual, this.#settings.lifetime / MIN_LOOKS_PER_LIFETIME);
  }

  async reconcile(): Promise<void> {
    for (let attempt = 0; ; attempt++) {
      try {
        await this.#reconcileOnce();
        return;
      } catch (error) {
        if (!hasStatus(error, 409) || attempt === CONFLICT_RETRIES) throw error;
      }
    }
  }

  async #reconcileOnce(): Promise<void> {
    const { cluster, configuration } = this.#settings;
    // These are read before the Secret. If another replica then publishes a newer bundle, our patch names an old
    // resourceVersion and fails, and so cannot put the older bundle back.
    const read = await Promise.allSettled(
      CONFIGURATION_KINDS.map(async (kind) => ({
        kind,
        found: await readConfiguration(cluster, kind, configuration, DEADLINE),
      })),
    );
    const material = await this.#currentMaterial();
    try {
      for (const result of read) {
        if (result.status === 'rejected') throw result.reason;
        const { kind, found } = result.value;
        if (found) await setCaBundle(cluster, kind, found, toBase64(material.bundle), DEADLINE);
      }
      const identity = material.bundle + material.cert;
      if (this.#steady?.material !== identity) this.#steady = { material: identity, since: cluster.now() };
    } finally {
      if (material.cert !== this.#served?.cert) this.#serve({ cert: material.cert, key: material.key });
      this.#served = material;
    }
  }

  #startingPoint(stored: StoredCertificates, now: number): StoredCertificates {
    if (!this.#served) return stored;
    // A sync that replaces the Secret empties it. What is being served then stays trusted while a new CA takes over.
    if (stored.bundle === '') return { ...this.#served, caKey: '' };
    // Someone with a wrong clock has written it. Going back to what is being served interrupts nothing.
    return certificatesIn(stored.cert + stored.bundle).some((one) => startOf(one) > now) ? this.#served : stored;
  }

  async #currentMaterial(): Promise<StoredCertificates> {
    const { cluster, secret: name } = this.#settings;
    const secret = await readSecret(cluster, name, DEADLINE);
    const stored: StoredCertificates = {
      bundle: valueOf(secret, 'ca.crt'),
      caKey: valueOf(secret, 'ca.key'),
      cert: valueOf(secret, 'tls.crt'),
      key: valueOf(secret, 'tls.key'),
    };
    // This replica's own clock may be wrong, and would then replace good certificates with ones that are not valid yet.
    const now = cluster.now();
    const material = this.#startingPoint(stored, now);
    const steadyFor = this.#steady?.material === material.bundle + material.cert ? now - this.#steady.since : 0;
    const next = (await renew(material, this.#settings, now, steadyFor)) ?? material;
    if (next === stored) return stored;

    const patch: Plain<V1Secret> = {
      metadata: { resourceVersion: secret.metadata.resourceVersion },
      stringData: { 'ca.crt': next.bundle, 'ca.key': next.caKey, 'tls.crt': next.cert, 'tls.key': next.key },
    };
    await cluster.call(pathTo(SECRETS, name.namespace, name.name), {
      method: 'PATCH',
      contentType: 'application/merge-patch+json',
      body: patch,
      deadline: DEADLINE,
    });
    return next;
  }
}
