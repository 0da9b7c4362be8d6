import { setTimeout as sleep } from 'node:timers/promises';
import { redactError } from '../logging/redact.ts';
import { CertificateKeeper, type SelfManaged } from './certificates/self-managed.ts';
import type { TlsServer } from './https.ts';
import type { Telemetry } from './record.ts';
import { type Reload, watchFiles } from './watch-files.ts';

export type CertificateSource = { readonly certFile: string; readonly keyFile: string } | SelfManaged;

function reporting({ log, metrics }: Telemetry, what: string): Omit<Reload, 'load'> {
  return {
    succeeded() {
      metrics.certificateReloads.inc({ result: 'success' });
      metrics.certificateCurrent.set(1);
      log.info({}, `${what} reloaded`);
    },
    failed(error) {
      metrics.certificateReloads.inc({ result: 'failure' });
      metrics.certificateCurrent.set(0);
      log.error({ error: redactError(error) }, `cannot load the ${what}; the last good one stays in use`);
    },
  };
}

export function keepClientCa(server: TlsServer, file: string, telemetry: Telemetry): Promise<void> {
  return watchFiles([file], { ...reporting(telemetry, 'client CA'), load: ([ca]) => server.useClientCa(String(ca)) });
}

async function keepSelfManaged(server: TlsServer, settings: SelfManaged, telemetry: Telemetry): Promise<void> {
  const { succeeded, failed } = reporting(telemetry, 'certificate');
  const keeper = new CertificateKeeper(settings, (pair) => {
    server.usePair(pair);
    succeeded();
  });
  const reconcile = (): Promise<void> =>
    keeper.reconcile().then(() => telemetry.metrics.certificateCurrent.set(1), failed);
  async function reconcileWhile(condition: () => boolean): Promise<void> {
    while (condition()) {
      await sleep(keeper.interval);
      await reconcile();
    }
  }
  await reconcile();
  await reconcileWhile(() => !server.hasPair);
  void reconcileWhile(() => true);
}

/** Resolves once the server has a certificate, and keeps it current from then on. */
export async function keepCertificate(
  server: TlsServer,
  source: CertificateSource,
  telemetry: Telemetry,
): Promise<void> {
  if ('secret' in source) return keepSelfManaged(server, source, telemetry);
  await watchFiles([source.certFile, source.keyFile], {
    ...reporting(telemetry, 'certificate'),
    load: ([cert, key]) => server.usePair({ cert: String(cert), key: String(key) }),
  });
  telemetry.metrics.certificateCurrent.set(1);
}
