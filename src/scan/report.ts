import { type Finding, SEVERITY } from '../policy/finding.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { showKey } from '../values/names.ts';

export interface ReportedFinding extends Finding {
  readonly file?: string;
  readonly line?: number;
  /** The Secret is deleted and created again at each sync. */
  readonly hook?: boolean;
  /** The day on which a legacy token was last used. */
  readonly lastUsed?: string;
  /** With --history or --since: the first commit that has it, and whether it is still in the files. */
  readonly commit?: string;
  readonly present?: boolean;
  /** Why it needs no action, so that the text report only counts it. */
  readonly expected?: string;
  /** For a suggested allowlist entry. No report shows it. */
  readonly serviceAccount?: string;
}

/** The policy that an audit went by. */
export interface Basis {
  readonly source: 'file' | 'installed' | 'defaults';
  readonly description: string;
  /** It may not be what the webhook goes by. */
  readonly doubtful: boolean;
}

export type Threshold = Finding['action'];

export function reaches({ action }: Finding, threshold: Threshold): boolean {
  return SEVERITY[action] >= SEVERITY[threshold];
}

/** What `check` or `audit` has found so far. */
export class Report {
  readonly command: 'check' | 'audit';
  readonly findings: ReportedFinding[] = [];
  readonly allowlisted: ReportedFinding[] = [];
  readonly notChecked: Unchecked[] = [];
  readonly errors: Unchecked[] = [];
  /** What the reader should know, and what changes no exit status. */
  readonly notes: string[] = [];
  basis?: Basis;
  objects = 0;
  /** Something was read that is a manifest, even if no rule is about its kind. */
  sawManifest = false;

  constructor(command: Report['command']) {
    this.command = command;
  }

  add(findings: readonly ReportedFinding[]): void {
    for (const finding of findings) {
      this.sawManifest = true;
      if (finding.crash)
        this.errors.push({
          file: finding.file,
          resource: finding.kind,
          message: `${finding.rule}: ${finding.cause} ${finding.fix}`,
        });
      else
        (finding.allowlisted === undefined ? this.findings : this.allowlisted).push({
          ...finding,
          keys: finding.keys?.map(showKey),
          credentialKeys: finding.credentialKeys?.map(showKey),
        });
    }
  }

  tally(action: Threshold): number {
    return this.findings.filter((finding) => finding.action === action).length;
  }

  /** A repository may hold charts beside its manifests, so for `check` what is left out fails the job only if it is all. */
  get incomplete(): boolean {
    return (
      this.errors.length > 0 ||
      (this.notChecked.length > 0 && (this.command === 'audit' || (this.objects === 0 && !this.sawManifest)))
    );
  }

  exitStatus(threshold: Threshold): number {
    if (this.incomplete) return 2;
    return this.findings.some((finding) => reaches(finding, threshold)) ? 1 : 0;
  }
}
