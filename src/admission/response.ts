import { toBase64 } from '../kinds/secret.ts';
import { type Finding, outcomeOf } from '../policy/finding.ts';
import { fullMessageOf, messageOf } from '../policy/wording.ts';
import { clip } from '../text/words.ts';
import type { Patch } from './patch.ts';

/** Kubernetes advises warnings of at most this length. */
const WARNING_LENGTH = 120;
const MIN_NAME_IN_WARNING = 12;

export interface Verdict {
  readonly findings: readonly Finding[];
  /** Denials that warn mode let pass, and that /validate will record. The API server shows a warning only once. */
  readonly foreseen?: readonly Finding[];
  readonly patch?: Patch;
  /** Warnings that belong to no finding. */
  readonly notices?: readonly string[];
}

export interface AdmissionResponse {
  readonly uid: string;
  readonly allowed: boolean;
  status?: { status: 'Failure'; code: 403; reason: 'Forbidden'; message: string };
  warnings?: string[];
  auditAnnotations?: Record<string, string>;
  patchType?: 'JSONPatch';
  patch?: string;
}

/** The gap in `is immutable` or `immutable field`. Flux with `force` deletes an object when an error holds either phrase. */
const GAP_IN_FORCE_PHRASE = /(?<=is)\s+(?=immutable)|(?<=immutable)\s+(?=field)/gi;

/** Users' text, such as the policy's `help`, could bring in such a phrase. */
function withoutForcePhrases(message: string): string {
  return message.replace(GAP_IN_FORCE_PHRASE, '-');
}

function warningOf({ rule, wouldDeny, kind, name, brief = '' }: Finding): string {
  const head = `[${rule}] ${wouldDeny ? 'would be denied: ' : ''}${kind} `;
  const room = Math.max(MIN_NAME_IN_WARNING, WARNING_LENGTH - `${head}"" ${brief}`.length);
  return clip(`${head}"${clip(name, room)}" ${brief}`, WARNING_LENGTH);
}

export function responseTo(
  uid: string,
  { findings, foreseen = [], patch, notices = [] }: Verdict,
  help?: string,
): AdmissionResponse {
  const denials = findings.filter(({ action }) => action === 'deny');
  const warnings = [...findings, ...foreseen].filter(({ action }) => action === 'warn').map(warningOf);
  warnings.push(...notices);

  const response: AdmissionResponse = { uid, allowed: denials.length === 0 };
  if (!response.allowed) {
    // Always 403: on a 422, `kubectl apply --force` deletes the live Secret.
    const message = withoutForcePhrases(
      denials.map(fullMessageOf).join('; ') + (help === undefined ? '' : `. Help: ${help}`),
    );
    response.status = { status: 'Failure', code: 403, reason: 'Forbidden', message };
  } else if (patch) {
    response.patchType = 'JSONPatch';
    response.patch = toBase64(JSON.stringify(patch));
  }
  if (warnings.length > 0) response.warnings = warnings;
  if (findings.length > 0) {
    const notes: Record<string, string> = {};
    for (const finding of findings) {
      const earlier = notes[finding.rule];
      notes[finding.rule] =
        `${earlier === undefined ? '' : `${earlier}; `}${outcomeOf(finding)}: ${messageOf(finding)}`;
    }
    response.auditAnnotations = notes;
  }
  return response;
}
