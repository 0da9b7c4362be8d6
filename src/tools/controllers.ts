// Kubernetes' own controllers, as they call with and without --use-service-account-credentials.

import { and, type Cel, constant, or } from '../cel/expression.ts';
import { USERNAME } from '../cel/request.ts';
import { kindAmong } from '../kinds/kind.ts';
import type { Metadata } from '../kinds/metadata.ts';
import { EXTERNAL_SECRET } from './external-secrets.ts';
import { SEALED_SECRET } from './sealed-secrets.ts';

const NAMESPACE_CONTROLLER = 'system:serviceaccount:kube-system:namespace-controller';
const GARBAGE_COLLECTOR = 'system:serviceaccount:kube-system:generic-garbage-collector';
const CONTROLLER_MANAGER = 'system:kube-controller-manager';

/** External Secrets deletes the Secrets that have this label and are no longer its target. */
export const CREATED_BY_LABEL = 'reconcile.external-secrets.io/created-by';

/** The controllers' objects that own Secrets, and that the webhook may read. */
export const SECRET_OWNERS = [EXTERNAL_SECRET, SEALED_SECRET];

export type Deleter = 'client' | 'garbage collector' | 'namespace controller' | 'External Secrets';

const isServiceAccount = (user: string): boolean => user.startsWith('system:serviceaccount:');

/** `name` is the request's, which is empty in a `deletecollection`. */
export function deleterOf(user: string, name: string, { labels, ownerReferences }: Metadata): Deleter {
  if (user === NAMESPACE_CONTROLLER) return 'namespace controller';
  if (user === GARBAGE_COLLECTOR) return 'garbage collector';
  // Without service account credentials both are this user, and only a namespace is emptied by deletecollection.
  if (user === CONTROLLER_MANAGER) return name === '' ? 'namespace controller' : 'garbage collector';
  const managed = labels.has(CREATED_BY_LABEL) || ownerReferences.some((owner) => kindAmong([EXTERNAL_SECRET], owner));
  return managed && isServiceAccount(user) ? 'External Secrets' : 'client';
}

export const IS_NAMESPACE_CONTROLLER: Cel = or(
  `${USERNAME} == ${constant(NAMESPACE_CONTROLLER)}`,
  and(`${USERNAME} == ${constant(CONTROLLER_MANAGER)}`, 'request.?name.orValue("") == ""'),
);

/** `system:serviceaccount:kube-system:sealed-secrets-controller` */
const CONTROLLER_ACCOUNT = /sealed-?secrets|external-?secrets/;
/** `kubectl-edit`, `helm` */
const KUBECTL_OR_HELM = /^(?:kubectl|helm)/;

/**
 * Whether an update comes from the controller that makes the Secret. Nothing proves that, so it is a service account
 * that is named after such a controller, or that writes an owned Secret with something other than a person's tool.
 */
export function isOwnController(user: string, fieldManager: string, versions: readonly Metadata[]): boolean {
  if (!isServiceAccount(user)) return false;
  if (CONTROLLER_ACCOUNT.test(user)) return true;
  const owned = versions.some(({ ownerReferences }) => ownerReferences.some(({ controller }) => controller));
  return owned && !KUBECTL_OR_HELM.test(fieldManager);
}

/** Such as `system:kube-controller-manager`. The two others are what people sign in as. */
const isKubernetesUser = (user: string): boolean =>
  user.startsWith('system:') && !isServiceAccount(user) && user !== 'system:admin' && user !== 'system:anonymous';

/** Whether a writer that is no GitOps source is a controller, as opposed to a person or a script. */
export function isController(user: string, fieldManager: string): boolean {
  return isKubernetesUser(user) || (isServiceAccount(user) && !KUBECTL_OR_HELM.test(fieldManager));
}
