import type { RbacName } from './bindings.ts';

/** A way to a Secret's values. `named`: the right covers only the objects that a role names. */
export type Way =
  /** A verb on the Secret itself. */
  | { readonly type: 'direct'; readonly verb: string }
  | { readonly type: 'create' | 'edit'; readonly workloads: string; readonly named?: boolean }
  | { readonly type: 'ephemeral containers' | 'exec' | 'attach' | 'nodes/proxy'; readonly named?: boolean }
  /** Granting oneself more. */
  | { readonly type: 'bind' | 'escalate' }
  /** A node may read the Secrets of its Pods. */
  | { readonly type: 'impersonate a node' }
  /** Becoming someone who can read it. */
  | {
      readonly type: 'impersonate' | 'constrained impersonation of' | 'create a token for' | 'run a Pod as';
      readonly reader: RbacName;
    };
