import * as z from 'zod';
import { instantOf } from '../text/time.ts';
import type { Contents, Kind } from './kind.ts';
import { parseAs, text } from './shape.ts';
import { conditionOf, conditions } from './sync.ts';

/** cert-manager puts the Certificate's name on the Secret that it issues. */
export const CERTIFICATE_NAME = 'cert-manager.io/certificate-name';

export interface Certificate extends Contents {
  readonly type: 'certificate';
  readonly ready: string;
  readonly renewsAt?: number;
}

const certificate = z.object({
  spec: z.object({ secretName: text }).nullish(),
  status: z.object({ conditions, renewalTime: text }).nullish(),
});

export const CERTIFICATE: Kind<Certificate> = {
  name: 'Certificate',
  plural: 'certificates',
  scope: 'Namespaced',
  apiVersions: ['cert-manager.io/v1'],
  optional: true,
  parse(object) {
    const { spec, status } = parseAs(certificate, object, 'Certificate');
    return {
      type: 'certificate',
      references: spec?.secretName ? [{ how: 'produces', name: spec.secretName, path: ['spec', 'secretName'] }] : [],
      ready: conditionOf(status?.conditions, 'Ready').status,
      renewsAt: instantOf(status?.renewalTime ?? ''),
    };
  },
};
