import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '../cluster/client.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { createLogger, type LogLevel } from '../logging/logger.ts';
import { redactError } from '../logging/redact.ts';
import { boundedStdout, type Stdout } from '../logging/stdout.ts';
import { Problem } from '../text/problem.ts';
import { SECOND } from '../text/time.ts';
import { developmentCertificate } from '../webhook/certificates/development.ts';
import type { CertificateSource } from '../webhook/live-certificate.ts';
import { Metrics } from '../webhook/metrics.ts';
import { serve, type ServeOptions, type Stop } from '../webhook/serve.ts';
import { connect, namesCluster } from './connect.ts';
import { onCrash } from './crash.ts';
import type { ClusterFlags } from './options.ts';

export interface ServeFlags extends ClusterFlags {
  readonly policy?: string;
  readonly policyConfigMap?: ObjectName;
  readonly host: string;
  readonly port: number;
  readonly metricsPort: number;
  readonly logLevel: LogLevel;
  readonly shutdownDelay: number;
  readonly tlsCert?: string;
  readonly tlsKey?: string;
  readonly tlsSecret?: ObjectName;
  readonly tlsService?: string;
  readonly tlsCaLifetime: number;
  readonly tlsCertLifetime: number;
  readonly webhookConfiguration: string;
  readonly tlsClientCa?: string;
  readonly tlsClientName?: string[];
}

/** How long answers in flight and queued Events get, after the shutdown delay. */
const SHUTDOWN_GRACE = 10 * SECOND;

function selfManaged(flags: ServeFlags, secret: ObjectName, cluster: Cluster | undefined): CertificateSource {
  const { tlsService = flags.webhookConfiguration, tlsCaLifetime: caLifetime, tlsCertLifetime: lifetime } = flags;
  if (!cluster) throw new Problem('--tls-secret needs a cluster; set KUBECONFIG or pass --kubeconfig');
  if (lifetime < 10 * SECOND || caLifetime < lifetime) {
    throw new Problem('--tls-cert-lifetime must be at least 10s, and no longer than --tls-ca-lifetime');
  }
  const names = [`${tlsService}.${secret.namespace}.svc`];
  return { cluster, secret, names, caLifetime, lifetime, configuration: flags.webhookConfiguration };
}

async function certificateFiles({ tlsCert, tlsKey }: ServeFlags): Promise<CertificateSource> {
  if (tlsCert !== undefined && tlsKey !== undefined) return { certFile: tlsCert, keyFile: tlsKey };
  if (tlsCert !== undefined || tlsKey !== undefined) throw new Problem('--tls-cert and --tls-key go together');
  return developmentCertificate('certs');
}

async function settingsFrom(flags: ServeFlags): Promise<ServeOptions> {
  const { host, port, metricsPort, tlsClientCa, tlsClientName = [] } = flags;
  if (tlsClientCa === undefined && tlsClientName.length > 0)
    throw new Problem('--tls-client-name needs --tls-client-ca');
  const cluster = namesCluster(flags) ? await connect(flags) : undefined;
  return {
    host,
    port,
    metricsPort,
    policyFile: flags.policy,
    policyConfigMap: flags.policyConfigMap,
    cluster,
    certificate: flags.tlsSecret ? selfManaged(flags, flags.tlsSecret, cluster) : await certificateFiles(flags),
    clients: tlsClientCa === undefined ? undefined : { caFile: tlsClientCa, names: tlsClientName },
  };
}

async function exit(stdout: Stdout, status: number): Promise<void> {
  await Promise.race([stdout.flush(), sleep(2 * SECOND)]);
  process.exit(status);
}

export async function run(flags: ServeFlags): Promise<void> {
  const metrics = new Metrics();
  const stdout = boundedStdout(() => metrics.droppedLogLines.inc());
  const log = createLogger(flags.logLevel, stdout);
  onCrash((error) => {
    log.fatal({ error: redactError(error) }, 'uncaught exception');
    void exit(stdout, 2);
  });

  let stop: Stop = () => Promise.resolve();
  const shutDown = (delay: number): void => {
    log.info({ delayMs: delay }, 'shutting down');
    void Promise.race([stop(delay), sleep(delay + SHUTDOWN_GRACE)]).then(() => exit(stdout, 0));
  };
  process.on('SIGTERM', () => shutDown(flags.shutdownDelay));
  process.on('SIGINT', () => shutDown(0));
  stop = await serve(await settingsFrom(flags), { log, metrics });
}
