import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '../cluster/client.ts';
import { NO_CLUSTER } from '../cluster/lookups.ts';
import { clusterServices } from './cluster-services.ts';
import { healthListener } from './health.ts';
import { type ClientCheck, TIMEOUTS, TlsServer } from './https.ts';
import { listen } from './listen.ts';
import { type CertificateSource, keepCertificate, keepClientCa } from './live-certificate.ts';
import { livePolicy } from './live-policy.ts';
import type { Telemetry } from './record.ts';
import { type Webhook, webhookListener } from './routes.ts';

export interface ServeOptions {
  readonly host: string;
  readonly port: number;
  readonly metricsPort: number;
  readonly policyFile?: string;
  readonly certificate: CertificateSource;
  readonly clients?: ClientCheck & { readonly caFile: string };
  readonly cluster?: Cluster;
}

/** Stops after `delay` milliseconds, in which it is no longer ready and still answers. */
export type Stop = (delay: number) => Promise<void>;

/** Resolves once the webhook answers. */
export async function serve(settings: ServeOptions, telemetry: Telemetry): Promise<Stop> {
  const { host, cluster, clients } = settings;
  const webhook: Webhook = {
    ...telemetry,
    ...(cluster ? clusterServices(cluster, telemetry) : { lookups: NO_CLUSTER }),
    policy: await livePolicy(settings.policyFile, telemetry),
    clock: Date.now,
  };

  // Only a replica that keeps the certificate asks the API server often enough to know its time.
  const clock = 'secret' in settings.certificate ? settings.certificate.cluster.now : Date.now;
  const tls = new TlsServer(webhookListener(webhook), telemetry, clock, clients);
  let notReady: string | undefined = 'waiting for a certificate';
  const health = createServer(
    TIMEOUTS,
    healthListener(
      webhook,
      () => notReady ?? (tls.isPremature ? 'the certificate is not valid yet; a clock is wrong' : undefined),
    ),
  );
  const metricsPort = await listen(health, host, settings.metricsPort);

  if (clients) await keepClientCa(tls, clients.caFile, telemetry);
  await keepCertificate(tls, settings.certificate, telemetry);
  const port = await listen(tls.server, host, settings.port);
  notReady = undefined;
  telemetry.log.info(
    { host, port, metricsPort, mode: webhook.policy().mode, cluster: cluster !== undefined },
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
