import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { NO_CLUSTER } from '../cluster/lookups.ts';
import { type Policy, withExceptions, withLabels } from '../policy/policy.ts';
import { describePolicy } from '../report/policy.ts';
import { clusterServices } from './cluster-services.ts';
import { healthListener } from './health.ts';
import { type ClientCheck, TIMEOUTS, TlsServer } from './https.ts';
import { listen } from './listen.ts';
import { type CertificateSource, keepCertificate, keepClientCa } from './live-certificate.ts';
import { LiveExceptions } from './live-exceptions.ts';
import { LiveNamespaces } from './live-namespaces.ts';
import { LivePolicy, type PolicySource } from './live-policy.ts';
import type { Telemetry } from './record.ts';
import { type Webhook, webhookListener } from './routes.ts';
import { releaseSpareMemory } from './spare-memory.ts';

export interface ServeOptions extends PolicySource {
  readonly host: string;
  readonly port: number;
  readonly metricsPort: number;
  readonly certificate: CertificateSource;
  readonly clients?: ClientCheck & { readonly caFile: string };
}

/** Stops after `delay` milliseconds, in which it is no longer ready and still answers. */
export type Stop = (delay: number) => Promise<void>;

/** Resolves once the webhook answers. */
export async function serve(settings: ServeOptions, telemetry: Telemetry): Promise<Stop> {
  const { host, cluster, clients } = settings;
  const namespaces = cluster && new LiveNamespaces(cluster, telemetry);
  const live = new LivePolicy(telemetry, () => {
    exceptions?.policyChanged();
    namespaces?.follow(live.policy);
  });
  const loaded = (): Policy => live.policy;
  const exceptions = cluster && new LiveExceptions(cluster, loaded, telemetry, Date.now);
  await live.start(settings);
  exceptions?.start();
  namespaces?.follow(live.policy);
  namespaces?.awaitFirstList();
  const webhook: Webhook = {
    ...telemetry,
    ...(cluster && exceptions ? clusterServices(cluster, exceptions, loaded, telemetry) : { lookups: NO_CLUSTER }),
    policy:
      exceptions && namespaces
        ? () => withLabels(withExceptions(live.policy, exceptions), namespaces.choiceIn)
        : loaded,
    arrivalOf: (namespace) => namespaces?.arrivalOf(namespace),
    isPolicyCurrent: () => live.isCurrent,
    exceptions: () => exceptions?.all() ?? [],
    watches: () => ({
      ...(live.watchState && { configmaps: live.watchState }),
      ...(exceptions && live.policy.delegation && { secretexceptions: exceptions.state }),
      ...(namespaces?.state && { namespaces: namespaces.state }),
    }),
    clock: Date.now,
  };
  // Only a replica that keeps the certificate asks the API server often enough to know its time.
  const clock = 'secret' in settings.certificate ? settings.certificate.cluster.now : Date.now;
  const tls = new TlsServer(webhookListener(webhook), telemetry, clock, clients);
  tls.server.on('request', releaseSpareMemory());
  let notReady: string | undefined = 'waiting for a certificate';
  const onHealth = healthListener(webhook, () => {
    if (notReady !== undefined) return notReady;
    if (exceptions?.isAwaited) return 'reading the SecretExceptions';
    if (namespaces?.isAwaited) return "reading the Namespaces' labels";
    return tls.isPremature ? 'the certificate is not valid yet; a clock is wrong' : undefined;
  });
  const metricsPort = await listen(createServer(TIMEOUTS, onHealth), host, settings.metricsPort);
  // `kubectl port-forward` dials the Pod's loopback. This fails, harmlessly, if `host` covers it or the port is taken.
  await listen(createServer(TIMEOUTS, onHealth), '127.0.0.1', metricsPort).catch(() => undefined);

  if (clients) await keepClientCa(tls, clients.caFile, telemetry);
  await keepCertificate(tls, settings.certificate, telemetry);
  const port = await listen(tls.server, host, settings.port);
  notReady = undefined;
  const { mode, origin } = webhook.policy();
  telemetry.log.info(
    { host, port, metricsPort, mode, policy: describePolicy(origin), cluster: cluster !== undefined },
    'listening',
  );

  return async (delay) => {
    notReady = 'shutting down';
    tls.drain();
    await sleep(delay);
    await tls.close();
    await webhook.events?.drained();
  };
}
