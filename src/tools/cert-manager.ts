// cert-manager issues a Certificate into a Secret, and renews it.

import * as z from 'zod';
import { conditionOf, conditions } from '../kinds/conditions.ts';
import type { Kind } from '../kinds/kind.ts';
import { parseAs, text } from '../kinds/shape.ts';
import { textAt } from '../text/fields.ts';
import { instantOf } from '../text/time.ts';
import { stateOf } from './sync.ts';
import type { Tool, ToolObject } from './tool.ts';

/** cert-manager puts the Certificate's name on the Secret that it issues. */
export const CERTIFICATE_NAME = 'cert-manager.io/certificate-name';

export interface Certificate extends ToolObject<'certificate'> {
  /** It is not failing, and its renewal is not turned off. */
  readonly renews: boolean;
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
    const state = stateOf(conditionOf(status?.conditions, 'Ready'), object, undefined);
    return {
      type: 'certificate',
      references: spec?.secretName ? [{ how: 'produces', name: spec.secretName, path: ['spec', 'secretName'] }] : [],
      facts: { sync: { state }, remakes: 'issued anew' },
      renews: state !== 'failed' && textAt(object, 'spec', 'renewal', 'policy') !== 'Disabled',
      renewsAt: instantOf(status?.renewalTime ?? ''),
    };
  },
};

export const CERT_MANAGER = {
  origin: 'certificate',
  kinds: [CERTIFICATE],
  producers: [CERTIFICATE],
  fieldManagers: ['cert-manager-certificates-*'],
  producerOf({ annotations }) {
    const name = annotations.get(CERTIFICATE_NAME);
    return name ? { kind: CERTIFICATE.name, name } : undefined;
  },
} as const satisfies Tool;
