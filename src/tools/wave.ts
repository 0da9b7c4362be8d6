// wave restarts an annotated workload when any Secret that it reads has changed.

import { DAEMON_SET } from '../kinds/daemon-set.ts';
import { DEPLOYMENT } from '../kinds/deployment.ts';
import type { KindName } from '../kinds/kind.ts';
import { STATEFUL_SET } from '../kinds/stateful-set.ts';
import type { RestartTest, Tool } from './tool.ts';

const RESTARTED_KINDS: readonly KindName[] = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET];

const always: RestartTest = () => true;

export const WAVE = {
  kinds: [],
  restartTestOf({ kind, metadata }) {
    const asks = metadata.annotations.get('wave.pusher.com/update-on-config-change') === 'true';
    return asks && RESTARTED_KINDS.includes(kind) ? always : undefined;
  },
} as const satisfies Tool;
