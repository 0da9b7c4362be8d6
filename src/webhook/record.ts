import { CANARY_LABEL } from '../admission/canary.ts';
import type { AdmissionResponse } from '../admission/response.ts';
import type { AdmissionRequest, Route } from '../admission/review.ts';
import type { Logger } from '../logging/logger.ts';
import { type Redacted, redactError, redactRequest } from '../logging/redact.ts';
import { type Finding, outcomeOf } from '../policy/finding.ts';
import { messageOf } from '../policy/wording.ts';
import type { EventQueue } from './events.ts';
import type { Metrics } from './metrics.ts';

export interface Telemetry {
  readonly log: Logger;
  readonly metrics: Metrics;
  /** Absent without a cluster. */
  readonly events?: EventQueue;
}

/** All that is kept of a review once it has been judged. */
export interface ReviewSummary extends Pick<AdmissionRequest, 'uid' | 'operation' | 'dryRun'> {
  readonly route: Route;
  readonly objectUid: string;
  /** One of `doctor`'s dry runs, which pose as a GitOps source. */
  readonly isCanary: boolean;
  readonly request: Redacted;
}

export function summaryOfReview(route: Route, request: AdmissionRequest): ReviewSummary {
  const { uid, operation, dryRun } = request;
  const objectUid = (request.oldNamespace ?? (request.old ?? request.secret)?.metadata)?.uid ?? '';
  return {
    route,
    uid,
    operation,
    dryRun,
    objectUid: objectUid.length <= 128 ? objectUid : '',
    isCanary: dryRun && request.secret?.metadata.labels.has(CANARY_LABEL) === true,
    request: redactRequest(request),
  };
}

export interface Reviewed {
  readonly summary: ReviewSummary;
  readonly findings: readonly Finding[];
  readonly response: AdmissionResponse;
  readonly json: string;
  readonly seconds: number;
}

/** Argo CD and Flux show warnings to nobody, so each finding also goes where an operator will see it. */
function recordFindings(
  { request, dryRun, objectUid, isCanary }: ReviewSummary,
  findings: readonly Finding[],
  { log, metrics, events }: Telemetry,
): void {
  for (const finding of findings) {
    const { rule, source, app, allowlisted, crash } = finding;
    const action = outcomeOf(finding);
    const error = crash && redactError(crash.error);
    const fields = { rule, action, source, app, reason: allowlisted, request, error };
    if (crash) {
      log.error(fields, messageOf(finding));
      metrics.errors.inc({ stage: 'rule' });
    } else if (finding.action === 'record') log.info(fields, messageOf(finding));
    else log.warn(fields, messageOf(finding));
    metrics.findings.inc({ rule, action, source: isCanary ? 'none' : (source ?? 'none'), dry_run: String(dryRun) });
    if (!dryRun) events?.add(finding, objectUid);
  }
}

export function recordReview({ summary, findings, response, seconds }: Reviewed, telemetry: Telemetry): void {
  const { log, metrics } = telemetry;
  const { route, operation, request } = summary;
  const passed = response.patch === undefined ? 'allowed' : 'patched';
  const result = response.allowed ? passed : 'denied';
  const dry_run = String(summary.dryRun);
  metrics.reviews.inc({ route, operation, result, dry_run });
  metrics.duration.observe({ route, dry_run }, seconds);
  recordFindings(summary, findings, telemetry);
  if (log.isLevelEnabled('debug')) log.debug({ route, result, request }, 'reviewed');
}
