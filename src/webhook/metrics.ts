import { Counter, Gauge, Histogram, Registry } from 'prom-client';

/** Labels hold only words of secretgate's own and source names from the policy: never an object's name. */
export class Metrics {
  readonly registry = new Registry();

  readonly reviews = this.#counter('admission_reviews_total', 'Reviews answered.', [
    'route',
    'operation',
    'result',
    'dry_run',
  ]);
  readonly duration = new Histogram({
    name: 'secretgate_admission_review_duration_seconds',
    help: 'Time from a complete request to its answer.',
    labelNames: ['route', 'dry_run'],
    buckets: [0.0005, 0.001, 0.005, 0.025, 0.1, 0.5, 2],
    registers: [this.registry],
  });
  readonly findings = this.#counter('findings_total', 'Findings, by what came of them.', [
    'rule',
    'action',
    'source',
    'dry_run',
  ]);
  readonly badRequests = this.#counter('bad_requests_total', 'Requests refused with a 4xx status.', ['code']);
  readonly dropped = this.#counter('dropped_total', 'Reviews and connections given up unanswered.', ['reason']);
  readonly errors = this.#counter('internal_errors_total', 'Failures inside secretgate.', ['stage']);
  readonly events = this.#counter('events_total', 'Kubernetes Events, by what came of them.', ['result']);
  readonly droppedLogLines = this.#counter(
    'log_lines_dropped_total',
    'Log lines lost to a stalled standard output.',
    [],
  );

  readonly policy = this.#gauge('policy_info', 'The policy in force.', ['mode', 'sha256']);
  readonly policyReloads = this.#counter('policy_reloads_total', 'Changes of the policy file.', ['result']);
  readonly policyCurrent = this.#gauge('policy_last_reload_successful', '0 while the policy file is broken.', []);
  readonly watchUp = this.#gauge('watch_up', '0 while changes of a resource do not reach this replica.', ['resource']);
  readonly nextExpiry = this.#gauge(
    'allowlist_next_expiry_timestamp_seconds',
    'When the next allowlist entry or SecretException lapses; +Inf if none will.',
    [],
  );

  readonly certificateExpiry = this.#gauge(
    'certificate_expiry_timestamp_seconds',
    'When the served certificate ends.',
    [],
  );
  readonly certificateReloads = this.#counter('certificate_reloads_total', 'Changes of the served certificate.', [
    'result',
  ]);
  readonly certificateCurrent = this.#gauge(
    'certificate_last_reload_successful',
    '0 while the certificate cannot be loaded or renewed.',
    [],
  );

  readonly memory = this.#gauge('process_resident_memory_bytes', 'Resident memory.', []);

  #counter<Label extends string>(name: string, help: string, labelNames: Label[]): Counter<Label> {
    return new Counter({ name: `secretgate_${name}`, help, labelNames, registers: [this.registry] });
  }

  #gauge<Label extends string>(name: string, help: string, labelNames: Label[]): Gauge<Label> {
    return new Gauge({ name: `secretgate_${name}`, help, labelNames, registers: [this.registry] });
  }
}
