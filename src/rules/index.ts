import { gitopsInlineData } from './gitops-inline-data.ts';
import { gitopsStringData } from './gitops-string-data.ts';
import { gitopsUntracedValue } from './gitops-untraced-value.ts';
import { immutableUnversioned } from './immutable-unversioned.ts';
import { lastAppliedValues } from './last-applied-values.ts';
import { leftoverKeys } from './leftover-keys.ts';
import { legacyToken } from './legacy-token.ts';
import { plaintextInGit } from './plaintext-in-git.ts';
import { redactedValue } from './redacted-value.ts';
import type { Rule } from './rule.ts';
import { tlsExpiring } from './tls-expiring.ts';
import { unresolvedPlaceholder } from './unresolved-placeholder.ts';

/** In the order in which they run and are reported. */
export const RULES: readonly Rule[] = [
  gitopsStringData,
  gitopsUntracedValue,
  gitopsInlineData,
  legacyToken,
  immutableUnversioned,
  unresolvedPlaceholder,
  redactedValue,
  plaintextInGit,
  leftoverKeys,
  lastAppliedValues,
  tlsExpiring,
];
