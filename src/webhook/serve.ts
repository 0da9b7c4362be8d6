import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { NO_CLUSTER } from '../cluster/lookups.ts';
import { describePolicy } from '../report/policy.ts';
import { clusterServices } from './cluster-services.ts';
import { healthListener } from './health.ts';
import { type ClientCheck, TIMEOUTS, TlsServer } from './https.ts';
import { listen } from './listen.ts';
import { type CertificateSource, keepCertificate, keepClientCa } from './live-certificate.ts';
import { LiveExceptions } from './live-exceptions.ts';
import { livePolicy, type PolicySource } from './live-policy.ts';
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
  const exceptions = cluster && new LiveExceptions(cluster, telemetry);
  const loaded = await livePolicy(settings, telemetry, () => exceptions?.updateStatuses());
  exceptions?.start(loaded);
  const webhook: Webhook = {
    ...telemetry,
    ...(cluster && exceptions ? clusterServices(cluster, exceptions, telemetry) : { lookups: NO_CLUSTER }),
    policy: exceptions ? () => ({ ...loaded(), exceptionsIn: (namespace) => exceptions.in(namespace) }) : loaded,
    exceptions: () => exceptions?.all() ?? [],
    clock: Date.now,
  };
  // Only a replica that keeps the certificate asks the API server often enough to know its time.
  const clock = 'secret' in settings.certificate ? settings.certificate.cluster.now : Date.now;
  const tls = new TlsServer(webhookListener(webhook), telemetry, clock, clients);
  tls.server.on('request', releaseSpareMemory());
  let notReady: string | undefined = 'waiting for a certificate';
  const onHealth = healthListener(webhook, () => {
    if (notReady !== undefined) return notReady;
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
