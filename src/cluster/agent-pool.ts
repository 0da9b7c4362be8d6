import { Agent } from 'node:http';
import type { RequestOptions } from 'node:https';
import { isDeepStrictEqual } from 'node:util';

/** This bounds the memory that answers take. Further calls wait, within their deadlines. */
const MAX_SOCKETS = 32;

/** client-node makes a new agent for each request. Keeping one while its certificates last saves the handshakes. */
export function agentPool(): (options: RequestOptions) => RequestOptions['agent'] {
  let kept: { readonly agent: Agent; readonly certificates: unknown } | undefined;
  return ({ agent, ca, cert, key }) => {
    const certificates = { ca, cert, key };
    if (agent instanceof Agent && !isDeepStrictEqual(certificates, kept?.certificates))
      kept = { agent: Object.assign(agent, { keepAlive: true, maxSockets: MAX_SOCKETS }), certificates };
    return kept?.agent ?? agent;
  };
}
