import { auditPolicyLogsSecrets } from './audit-policy-logs-secrets.ts';
import { editedByHand } from './edited-by-hand.ts';
import { exceptionTooBroad } from './exception-too-broad.ts';
import { exceptionUnused } from './exception-unused.ts';
import { externalSecretImmutable } from './external-secret-immutable.ts';
import { generatedValue } from './generated-value.ts';
import { gitopsInlineData } from './gitops-inline-data.ts';
import { gitopsStringData } from './gitops-string-data.ts';
import { gitopsUntracedValue } from './gitops-untraced-value.ts';
import { immutableUnversioned } from './immutable-unversioned.ts';
import { lastAppliedValues } from './last-applied-values.ts';
import { leftoverKeys } from './leftover-keys.ts';
import { legacyToken } from './legacy-token.ts';
import { malformedValue } from './malformed-value.ts';
import { plaintextInGit } from './plaintext-in-git.ts';
import { plaintextOutsideSecret } from './plaintext-outside-secret.ts';
import { protectedSecret } from './protected-secret.ts';
import { redactedValue } from './redacted-value.ts';
import { requiredOrigin } from './required-origin.ts';
import type { Rule } from './rule.ts';
import { sealedSecretMoved } from './sealed-secret-moved.ts';
import { sealedSecretScope } from './sealed-secret-scope.ts';
import { secretEnv } from './secret-env.ts';
import { secretMissing } from './secret-missing.ts';
import { secretReadAccess } from './secret-read-access.ts';
import { secretSubPath } from './secret-sub-path.ts';
import { secretTooOld } from './secret-too-old.ts';
import { secretUnused } from './secret-unused.ts';
import { sopsMismatch } from './sops-mismatch.ts';
import { sopsNotEncrypted } from './sops-not-encrypted.ts';
import { staleConsumer } from './stale-consumer.ts';
import { staleCopy } from './stale-copy.ts';
import { syncFailing } from './sync-failing.ts';
import { terminatingOwner } from './terminating-owner.ts';
import { tlsExpiring } from './tls-expiring.ts';
import { unresolvedPlaceholder } from './unresolved-placeholder.ts';

/** In the order in which they are reported. No verdict depends on it. */
export const RULES: readonly Rule[] = [
  gitopsStringData,
  gitopsUntracedValue,
  gitopsInlineData,
  legacyToken,
  requiredOrigin,
  immutableUnversioned,
  unresolvedPlaceholder,
  redactedValue,
  plaintextInGit,
  plaintextOutsideSecret,
  sopsNotEncrypted,
  sopsMismatch,
  generatedValue,
  auditPolicyLogsSecrets,
  protectedSecret,
  terminatingOwner,
  secretSubPath,
  secretEnv,
  secretReadAccess,
  externalSecretImmutable,
  sealedSecretScope,
  sealedSecretMoved,
  syncFailing,
  leftoverKeys,
  lastAppliedValues,
  tlsExpiring,
  malformedValue,
  secretMissing,
  staleConsumer,
  staleCopy,
  editedByHand,
  secretTooOld,
  secretUnused,
  exceptionTooBroad,
  exceptionUnused,
];
