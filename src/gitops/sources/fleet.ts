import { and, constant, matchesAny, not } from '../../cel/expression.ts';
import { hasEntry, USERNAME } from '../../cel/request.ts';
import { type BuiltInSource, serviceAccounts } from './source.ts';

const MARK = 'objectset.rio.cattle.io/id';

/** The credential with which the agent has registered. */
const OWN = { name: 'fleet-agent', keys: ['kubeconfig', 'deploymentNamespace', 'clusterNamespace', 'clusterName'] };
const AGENT = serviceAccounts('*:fleet-agent');

export const fleet: BuiltInSource = {
  name: 'fleet',
  title: 'Fleet',
  appNoun: 'bundle',
  users: [...AGENT, ...serviceAccounts('*:fleet-default')],
  fieldManagers: ['fleetagent'],
  mark: { in: 'annotations', key: MARK },
  notFromGit: {
    test: ({ metadata, data }) =>
      metadata.name === OWN.name &&
      !metadata.annotations.has(MARK) &&
      [...data.keys()].every((key) => OWN.keys.includes(key)),
    cel: and(
      `object.metadata.?name.orValue("") == ${constant(OWN.name)}`,
      matchesAny(USERNAME, AGENT),
      not(hasEntry('object', 'annotations', MARK)),
      `size(object.data) <= ${OWN.keys.length}`,
      `object.data.all(key, key in [${OWN.keys.map(constant).join(', ')}])`,
    ),
  },
};
