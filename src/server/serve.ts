import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '../cluster/client.ts';
import { NO_CLUSTER } from '../admission/subject.ts';
import { clusterServices } from './cluster-services.ts';
import { healthListener } from './health.ts';
import { type ClientCheck, TIMEOUTS, TlsServer } from './https.ts';
import { listen } from './listen.ts';
import { type CertificateSource, keepCertificate, keepClientCa } from './live-certificate.ts';
import { livePolicy } from './live-policy.ts';
import type { Outlets } from './record.ts';
import { type Webhook, webhookListener } from './webhook.ts';

export interface Settings {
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
export async function serve(settings: Settings, outlets: Outlets): Promise<Stop> {
  const { host, cluster, clients } = settings;
  const webhook: Webhook = {
    ...outlets,
    ...(cluster ? clusterServices(cluster, outlets) : { lookups: NO_CLUSTER }),
    policy: livePolicy(settings.policyFile, outlets),
    clock: Date.now,
  };

  let notReady: string | undefined = 'waiting for a certificate';
  const health = createServer(
    TIMEOUTS,
    healthListener(webhook, () => notReady),
  );
  const metricsPort = await listen(health, host, settings.metricsPort);

  const tls = new TlsServer(webhookListener(webhook), outlets, clients);
  if (clients) keepClientCa(tls, clients.caFile, outlets);
  await keepCertificate(tls, settings.certificate, outlets);
  const port = await listen(tls.server, host, settings.port);
  notReady = undefined;
  outlets.log.info(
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
