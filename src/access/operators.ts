import { type PolicyRule, ROLE } from '../kinds/role.ts';
import type { Bound, RbacName } from './bindings.ts';

/** Parts of the account names of controllers that hold no lease and write no status. */
const KNOWN_CONTROLLERS = [
  'reloader',
  'reflector',
  'replicator',
  'kube-state-metrics',
  'traefik',
  'external-secrets',
  'sealed-secrets',
  'cert-manager',
  'argocd',
  'velero',
  'kyverno',
];

/** `widgets/status`, `widgets/finalizers` */
const CONTROLLERS_SUBRESOURCE = /\/(?:status|finalizers)$/;

const writes = ({ verbs }: PolicyRule): boolean => verbs.some((verb) => ['update', 'patch', '*'].includes(verb));

/** Only a controller elects a leader, or writes other objects' status or finalizers. */
function isControllersRule(rule: PolicyRule): boolean {
  return (
    writes(rule) && rule.resources.some((resource) => resource === 'leases' || CONTROLLERS_SUBRESOURCE.test(resource))
  );
}

const isCustomGroup = (group: string): boolean => group.includes('.') && !group.endsWith('.k8s.io');

/** `gitlab-runner`, `jenkins`, `deployer` */
const PIPELINE_ACCOUNT = /runner|jenkins|agent|deployer|pipeline/;

/** A pipeline writes custom resources too, but seldom gets its rights from a chart, and has no need to watch them. */
function isChartsOperator({ subject, rules, byChart }: Bound): boolean {
  if (!byChart || PIPELINE_ACCOUNT.test(subject.name)) return false;
  const custom = rules.filter(({ apiGroups }) => apiGroups.some(isCustomGroup));
  const watches = custom.some(({ verbs }) => verbs.includes('watch') || verbs.includes('*'));
  return subject.name.includes('operator') || (watches && custom.some(writes));
}

/** A chart's program that makes Secrets in its own namespace has to read them, and their names are not known before. */
export function makesOwnSecrets({ subject, binding, role, rules, byChart }: Bound): boolean {
  const isOwnAccount = subject.kind === 'ServiceAccount' && subject.namespace === binding.namespace;
  if (!byChart || role.kind !== ROLE.name || !isOwnAccount || PIPELINE_ACCOUNT.test(subject.name)) return false;
  return rules.some(({ resources, verbs }) => resources.includes('secrets') && verbs.includes('create'));
}

/** What only measures needs no Secret, unless those are what it measures, as with `x509-certificate-exporter`. */
const isExporter = ({ name }: RbacName): boolean => name.endsWith('exporter') && !/cert|secret|ssl|tls/.test(name);

const idOf = ({ kind, namespace = '', name }: RbacName): string => `${kind}/${namespace}/${name}`;

/** Says whether a subject is the account of a controller, whose job may well be to read Secrets. */
export function operatorTest(bound: readonly Bound[]): (subject: RbacName) => boolean {
  const isOperator = (one: Bound): boolean =>
    one.subject.kind === 'ServiceAccount' &&
    !isExporter(one.subject) &&
    (KNOWN_CONTROLLERS.some((name) => one.subject.name.includes(name)) ||
      one.rules.some(isControllersRule) ||
      isChartsOperator(one));
  const operators = new Set(bound.filter(isOperator).map(({ subject }) => idOf(subject)));
  return (subject) => operators.has(idOf(subject));
}
