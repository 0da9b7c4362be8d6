import type { Finding } from '../policy/finding.ts';

export interface ReportedFinding extends Finding {
  readonly file?: string;
  readonly line?: number;
  /** The Secret is deleted and created again at each sync. */
  readonly hook?: boolean;
  /** The day on which a legacy token was last used. */
  readonly lastUsed?: string;
  /** For a suggested allowlist entry. No report shows it. */
  readonly serviceAccount?: string;
}

/** Something that was not judged: a file, or a resource in the cluster. */
export interface Gap {
  readonly file?: string;
  readonly line?: number;
  readonly resource?: string;
  readonly message: string;
}

export type Threshold = Finding['action'];

const SEVERITY: Record<Threshold, number> = { record: 0, warn: 1, deny: 2 };

export function reaches({ action }: Finding, threshold: Threshold): boolean {
  return SEVERITY[action] >= SEVERITY[threshold];
}

/** What `check` or `audit` has found so far. */
export class Report {
  readonly command: 'check' | 'audit';
  readonly findings: ReportedFinding[] = [];
  readonly allowlisted: ReportedFinding[] = [];
  readonly notChecked: Gap[] = [];
  readonly errors: Gap[] = [];
  objects = 0;

  constructor(command: Report['command']) {
    this.command = command;
  }

  /** Takes the findings of one object. */
  add(findings: readonly ReportedFinding[]): void {
    this.objects++;
    for (const finding of findings) {
      if (finding.crash)
        this.errors.push({
          file: finding.file,
          resource: finding.kind,
          message: `${finding.rule}: ${finding.cause} ${finding.fix}`,
        });
      else (finding.allowlisted === undefined ? this.findings : this.allowlisted).push(finding);
    }
  }

  tally(action: Threshold): number {
    return this.findings.filter((finding) => finding.action === action).length;
  }

  /** A repository may hold charts beside its manifests, so for `check` what is left out fails the job only if it is all. */
  get incomplete(): boolean {
    return this.errors.length > 0 || (this.notChecked.length > 0 && (this.command === 'audit' || this.objects === 0));
  }

  exitStatus(threshold: Threshold): number {
    if (this.incomplete) return 2;
    return this.findings.some((finding) => reaches(finding, threshold)) ? 1 : 0;
  }
}
