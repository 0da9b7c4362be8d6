import { and, matchesAny, or } from '../../cel/expression.ts';
import { FIELD_MANAGER, hasEntry, USERNAME } from '../../cel/request.ts';
import type { Metadata } from '../../kinds/metadata.ts';
import { anyOf } from '../../text/pattern.ts';
import { type BuiltInSource, labelledApp, labelledOwner, serviceAccounts } from './source.ts';

const GROUP = 'kustomize.toolkit.fluxcd.io';
const RESOURCE_SET = 'resourceset.fluxcd.controlplane.io';
const COPY_FROM = 'fluxcd.controlplane.io/copyFrom';
const OPERATOR = 'flux-operator';
const OPERATOR_ACCOUNTS = serviceAccounts(`*:${OPERATOR}`);

/** The ResourceSet of Flux Operator that wrote an object, unless a Kustomization did. */
export function resourceSetOf(metadata: Metadata): string {
  return labelledOwner(metadata, GROUP) ? '' : labelledApp(metadata, RESOURCE_SET);
}

export const flux: BuiltInSource = {
  name: 'flux',
  title: 'Flux',
  appNoun: 'Kustomization',
  users: [...serviceAccounts('*:kustomize-controller'), ...OPERATOR_ACCOUNTS],
  fieldManagers: ['kustomize-controller', OPERATOR],
  mark: { in: 'labels', key: `${GROUP}/name` },
  appOf: (metadata) => labelledApp(metadata, GROUP) || resourceSetOf(metadata),
  kustomizationOf: (metadata) => labelledOwner(metadata, GROUP),
  // Only the operator honours the annotation. Under any other writer it is just a word in Git.
  notFromGit: {
    test: ({ metadata }, { user = '', fieldManager }) =>
      metadata.annotations.has(COPY_FROM) && (fieldManager === OPERATOR || anyOf(OPERATOR_ACCOUNTS)(user)),
    cel: and(
      hasEntry('object', 'annotations', COPY_FROM),
      or(matchesAny(FIELD_MANAGER, [OPERATOR]), matchesAny(USERNAME, OPERATOR_ACCOUNTS)),
    ),
  },
};
