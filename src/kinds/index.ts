import { APPLICATION } from './application.ts';
import { CONFIG_MAP } from './config-map.ts';
import { CRON_JOB } from './cron-job.ts';
import { DAEMON_SET } from './daemon-set.ts';
import { DEPLOYMENT } from './deployment.ts';
import { GATEWAY } from './gateway.ts';
import { INGRESS } from './ingress.ts';
import { JOB } from './job.ts';
import { POD } from './pod.ts';
import { REPLICA_SET } from './replica-set.ts';
import { REPLICATION_CONTROLLER } from './replication-controller.ts';
import { ROLE, CLUSTER_ROLE } from './role.ts';
import { ROLLOUT } from './rollout.ts';
import { STATEFUL_SET } from './stateful-set.ts';

/** Jobs and CronJobs are not here: each run reads its Secrets anew. */
export const LONG_RUNNING = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET, REPLICA_SET, REPLICATION_CONTROLLER, POD, ROLLOUT];
export const WORKLOAD_KINDS = [...LONG_RUNNING, JOB, CRON_JOB];

/** The other kinds that the API server serves, that have a parser, and that are no tool's in src/tools. */
export const OTHER_PARSED_KINDS = [ROLE, CLUSTER_ROLE, CONFIG_MAP, APPLICATION, INGRESS, GATEWAY];
