import { describe, inject } from 'vitest';

const path = inject('path');
if (path) process.env.PATH = path;

/** A suite that needs the control plane's programs. global-setup.ts says so loudly when they are missing. */
export const onCluster = describe.skipIf(!path);
