import { setTimeout as sleep } from 'node:timers/promises';
import { CertificateKeeper, type SelfManaged } from '../certs/self-managed.ts';
import { redactError } from '../logging/redact.ts';
import type { TlsServer } from './https.ts';
import type { Outlets } from './record.ts';
import { type Reload, watchFiles } from './watch.ts';

export type CertificateSource = { readonly certFile: string; readonly keyFile: string } | SelfManaged;

function reporting({ log, metrics }: Outlets, what: string): Omit<Reload, 'load'> {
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

export function keepClientCa(server: TlsServer, file: string, outlets: Outlets): void {
  watchFiles([file], { ...reporting(outlets, 'client CA'), load: ([ca]) => server.useClientCa(String(ca)) });
}

async function keepSelfManaged(server: TlsServer, settings: SelfManaged, outlets: Outlets): Promise<void> {
  const { succeeded, failed } = reporting(outlets, 'certificate');
  const keeper = new CertificateKeeper(settings, (pair) => {
    server.usePair(pair);
    succeeded();
  });
  const reconcile = (): Promise<void> =>
    keeper.reconcile(Date.now()).then(() => outlets.metrics.certificateCurrent.set(1), failed);
  const repeatWhile = async (condition: () => boolean): Promise<void> => {
    while (condition()) await sleep(keeper.interval).then(reconcile);
  };
  await reconcile();
  await repeatWhile(() => !server.hasPair);
  void repeatWhile(() => true);
}

/** Resolves once the server has a certificate, and keeps it current from then on. */
export async function keepCertificate(server: TlsServer, source: CertificateSource, outlets: Outlets): Promise<void> {
  if ('secret' in source) return keepSelfManaged(server, source, outlets);
  watchFiles([source.certFile, source.keyFile], {
    ...reporting(outlets, 'certificate'),
    load: ([cert, key]) => server.usePair({ cert: String(cert), key: String(key) }),
  });
  outlets.metrics.certificateCurrent.set(1);
}
