import type { AdmissionResponse } from '../admission/response.ts';
import type { AdmissionRequest, Route } from '../admission/review.ts';
import type { EventQueue } from './events.ts';
import type { Logger } from '../logging/logger.ts';
import { redactError, redactRequest } from '../logging/redact.ts';
import { type Finding, messageOf, outcomeOf } from '../policy/finding.ts';
import type { Metrics } from './metrics.ts';

export interface Telemetry {
  readonly log: Logger;
  readonly metrics: Metrics;
  /** Absent without a cluster. */
  readonly events?: EventQueue;
}

export interface Reviewed {
  readonly route: Route;
  readonly request: AdmissionRequest;
  readonly findings: readonly Finding[];
  readonly response: AdmissionResponse;
  readonly json: string;
  readonly seconds: number;
}

/** Argo CD and Flux show warnings to nobody, so each finding also goes where an operator will see it. */
function recordFindings(
  request: AdmissionRequest,
  findings: readonly Finding[],
  { log, metrics, events }: Telemetry,
): void {
  for (const finding of findings) {
    const { rule, source, app, allowlisted, crash } = finding;
    const action = outcomeOf(finding);
    const error = crash && redactError(crash.error);
    const fields = { rule, action, source, app, reason: allowlisted, request: redactRequest(request), error };
    if (crash) {
      log.error(fields, messageOf(finding));
      metrics.errors.inc({ stage: 'rule' });
    } else if (finding.action === 'record') log.info(fields, messageOf(finding));
    else log.warn(fields, messageOf(finding));
    metrics.findings.inc({ rule, action, source: source ?? 'none', dry_run: String(request.dryRun) });
    if (!request.dryRun) events?.add(finding, (request.old ?? request.secret)?.metadata.uid ?? '');
  }
}

export function recordReview({ route, request, findings, response, seconds }: Reviewed, telemetry: Telemetry): void {
  const { log, metrics } = telemetry;
  const passed = response.patch === undefined ? 'allowed' : 'patched';
  const result = response.allowed ? passed : 'denied';
  const dry_run = String(request.dryRun);
  metrics.reviews.inc({ route, operation: request.operation, result, dry_run });
  metrics.duration.observe({ route, dry_run }, seconds);
  recordFindings(request, findings, telemetry);
  if (log.isLevelEnabled('debug')) log.debug({ route, result, request: redactRequest(request) }, 'reviewed');
}
