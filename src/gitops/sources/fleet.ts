import { and, constant, matchesAny, not } from '../../cel/expression.ts';
import { hasEntry, USERNAME } from '../../cel/request.ts';
import { type BuiltInSource, serviceAccounts } from './source.ts';

const MARK = 'objectset.rio.cattle.io/id';

/** The Secret in which Fleet's agent keeps its own credential, once it has registered. */
const AGENT_SECRET = {
  name: 'fleet-agent',
  keys: ['kubeconfig', 'deploymentNamespace', 'clusterNamespace', 'clusterName'],
};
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
      metadata.name === AGENT_SECRET.name &&
      !metadata.annotations.has(MARK) &&
      [...data.keys()].every((key) => AGENT_SECRET.keys.includes(key)),
    cel: and(
      `object.metadata.?name.orValue("") == ${constant(AGENT_SECRET.name)}`,
      matchesAny(USERNAME, AGENT),
      not(hasEntry('object', 'annotations', MARK)),
      `size(object.data) <= ${AGENT_SECRET.keys.length}`,
      `object.data.all(key, key in [${AGENT_SECRET.keys.map(constant).join(', ')}])`,
    ),
  },
};
