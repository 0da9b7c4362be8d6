import { APPLICATION } from './application.ts';
import { AUDIT_POLICY } from './audit-policy.ts';
import { CERTIFICATE } from './certificate.ts';
import { CONFIG_MAP } from './config-map.ts';
import { CRON_JOB } from './cron-job.ts';
import { DAEMON_SET } from './daemon-set.ts';
import { DEPLOYMENT } from './deployment.ts';
import { CLUSTER_EXTERNAL_SECRET, EXTERNAL_SECRET } from './external-secret.ts';
import { HELM_RELEASE } from './helm-release.ts';
import { JOB } from './job.ts';
import { POD } from './pod.ts';
import { REPLICA_SET } from './replica-set.ts';
import { REPLICATION_CONTROLLER } from './replication-controller.ts';
import { CLUSTER_ROLE, ROLE } from './role.ts';
import { ROLLOUT } from './rollout.ts';
import { SEALED_SECRET } from './sealed-secret.ts';
import { STATEFUL_SET } from './stateful-set.ts';

/** Jobs and CronJobs are not here: each run reads its Secrets anew. */
export const LONG_RUNNING = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET, REPLICA_SET, REPLICATION_CONTROLLER, POD, ROLLOUT];
export const WORKLOAD_KINDS = [...LONG_RUNNING, JOB, CRON_JOB];

/** The controllers' objects that own Secrets. */
export const SECRET_OWNERS = [EXTERNAL_SECRET, SEALED_SECRET];

/** The kinds besides Secret that `audit` lists. */
export const SERVED_KINDS = [
  ...WORKLOAD_KINDS,
  ...SECRET_OWNERS,
  CLUSTER_EXTERNAL_SECRET,
  CERTIFICATE,
  ROLE,
  CLUSTER_ROLE,
  CONFIG_MAP,
  HELM_RELEASE,
  APPLICATION,
];

/** The kinds besides Secret that `check` knows. */
export const KINDS = [...SERVED_KINDS, AUDIT_POLICY];

export type KnownKind = (typeof KINDS)[number];
export type KnownContents = ReturnType<KnownKind['parse']>;
