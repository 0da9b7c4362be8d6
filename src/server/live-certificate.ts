import { redactError } from '../logging/redact.ts';
import type { TlsServer } from './https.ts';
import type { Outlets } from './record.ts';
import { type Reload, watchFiles } from './watch.ts';

export type CertificateSource = { readonly certFile: string; readonly keyFile: string };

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

/** Gives the server a certificate, and keeps it current from then on. */
export function keepCertificate(server: TlsServer, source: CertificateSource, outlets: Outlets): void {
  watchFiles([source.certFile, source.keyFile], {
    ...reporting(outlets, 'certificate'),
    load: ([cert, key]) => server.usePair({ cert: String(cert), key: String(key) }),
  });
  outlets.metrics.certificateCurrent.set(1);
}
