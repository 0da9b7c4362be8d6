import { wordList } from '../text/words.ts';
import { type EncryptionConfiguration, qualified } from './configuration.ts';

/** The key of a built-in object does not name its API group, which a wildcard such as `*.apps` selects by. */
const BUILT_IN: Record<string, string> = {
  '': `configmaps endpoints events limitranges namespaces nodes persistentvolumeclaims persistentvolumes pods podtemplates
    replicationcontrollers resourcequotas secrets serviceaccounts services`,
  'admissionregistration.k8s.io': `mutatingadmissionpolicies mutatingadmissionpolicybindings mutatingwebhookconfigurations
    validatingadmissionpolicies validatingadmissionpolicybindings validatingwebhookconfigurations`,
  apps: 'controllerrevisions daemonsets deployments replicasets statefulsets',
  autoscaling: 'horizontalpodautoscalers',
  batch: 'cronjobs jobs',
  'certificates.k8s.io': 'certificatesigningrequests clustertrustbundles podcertificaterequests',
  'coordination.k8s.io': 'leasecandidates leases',
  'discovery.k8s.io': 'endpointslices',
  'flowcontrol.apiserver.k8s.io': 'flowschemas prioritylevelconfigurations',
  'internal.apiserver.k8s.io': 'storageversions',
  'networking.k8s.io': 'ingressclasses ingresses ipaddresses networkpolicies servicecidrs',
  'node.k8s.io': 'runtimeclasses',
  policy: 'poddisruptionbudgets',
  'rbac.authorization.k8s.io': 'clusterrolebindings clusterroles rolebindings roles',
  'resource.k8s.io': 'deviceclasses devicetaintrules resourceclaims resourceclaimtemplates resourceslices',
  'scheduling.k8s.io': 'priorityclasses',
  'storage.k8s.io': 'csidrivers csinodes csistoragecapacities storageclasses volumeattachments volumeattributesclasses',
  'storagemigration.k8s.io': 'storageversionmigrations',
};

const GROUP_OF_PLURAL = new Map(
  Object.entries(BUILT_IN).flatMap(([group, plurals]) => wordList(plurals).map((plural) => [plural, group])),
);

/** Folders that have kept an older name. */
const RENAMED = new Map([
  ['controllers', 'replicationcontrollers'],
  ['ingress', 'ingresses'],
  ['minions', 'nodes'],
  ['services/endpoints', 'endpoints'],
  ['services/specs', 'services'],
]);

/** The API server's own records, which it never encrypts. */
const BOOKKEEPING = new Set(['masterleases', 'peerserverleases', 'ranges']);

export interface StoredObject {
  /** As an EncryptionConfiguration names it: `secrets`, `deployments.apps`. */
  readonly resource: string;
  /** `namespace/name`, or `name`. */
  readonly name: string;
  readonly groupIsKnown: boolean;
}

/** `path` is a key without the API server's prefix. Undefined if it holds no API object. */
export function objectAt(path: string): StoredObject | undefined {
  const steps = path.split('/');
  const [first = '', second = ''] = steps;
  if (BOOKKEEPING.has(first) || steps.length < 2) return undefined;
  if (first.includes('.'))
    return { resource: `${second}.${first}`, name: steps.slice(2).join('/'), groupIsKnown: true };
  const depth = first === 'services' ? 2 : 1;
  const plural = RENAMED.get(steps.slice(0, depth).join('/')) ?? first;
  const group = GROUP_OF_PLURAL.get(plural);
  return {
    resource: group ? `${plural}.${group}` : plural,
    name: steps.slice(depth).join('/'),
    groupIsKnown: group !== undefined,
  };
}

/** The name under which a file covers an object. A resource that is newer than our list is found by its plural, or else by `*.*`. */
export function nameInFile(
  { resource, groupIsKnown }: StoredObject,
  { resources: entries }: EncryptionConfiguration,
): string {
  if (groupIsKnown) return resource;
  const names = entries.flatMap(({ resources }) => resources);
  return names.find((name) => qualified(name).startsWith(`${resource}.`)) ?? `${resource}.unknown`;
}
