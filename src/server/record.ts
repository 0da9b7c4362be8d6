import type { Request } from '../admission/review.ts';
import type { EventQueue } from '../cluster/events.ts';
import type { Logger } from '../logging/logger.ts';
import { redactError, redactRequest } from '../logging/redact.ts';
import { type Finding, messageOf, outcomeOf } from '../policy/finding.ts';
import type { Metrics } from './metrics.ts';

export interface Outlets {
  readonly log: Logger;
  readonly metrics: Metrics;
  /** Absent without a cluster. */
  readonly events?: EventQueue;
}

/** Argo CD and Flux show warnings to nobody, so each finding also goes where an operator will see it. */
export function recordFindings(
  request: Request,
  findings: readonly Finding[],
  { log, metrics, events }: Outlets,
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
