import { type Finding, remarkOf, SEVERITY, withRemark } from '../policy/finding.ts';
import type { PolicyOrigin } from '../policy/origin.ts';
import { messageOf } from '../policy/wording.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { showField, showKey, WITHHELD } from '../values/names.ts';

/** Why a finding calls for no action of its own. */
export type Expected =
  | 'unbound role'
  | "controller's role"
  | 'plain configuration'
  | 'copy of a reported value'
  | 'restarted by checksum'
  | 'left empty by a chart'
  | 'empty and unused';

export interface ReportedFinding extends Finding {
  readonly file?: string;
  readonly line?: number;
  /** The Secret is deleted and created again at each sync. */
  readonly hook?: boolean;
  /** The day on which a legacy token was last used. */
  readonly lastUsed?: string;
  readonly expected?: Expected;
  /** It is about an empty password, in a Secret in which a chart has filled in another credential. */
  readonly isBesideCredential?: boolean;
  /** The account of a legacy token, for a suggested allowlist entry. No report shows it. */
  readonly serviceAccount?: string;
}

export type Threshold = Finding['action'];

export function reaches({ action }: Finding, threshold: Threshold): boolean {
  return SEVERITY[action] >= SEVERITY[threshold];
}

/** Withholds the keys that may be values, and says why a name is missing. */
function fitToShow(finding: ReportedFinding): ReportedFinding {
  // Outside a Secret's keys it may be an annotation's, which has a domain.
  const show = finding.path ? showField : showKey;
  const shown = { ...finding, keys: finding.keys?.map(show), credentialKeys: finding.credentialKeys?.map(show) };
  const names = [shown.namespace, shown.name, ...(shown.settings ?? []), ...(finding.keys?.map(showField) ?? [])];
  const isExplained =
    !names.includes(WITHHELD) || remarkOf(finding, 'withheld keys') || remarkOf(finding, 'withheld name');
  return isExplained ? shown : withRemark(shown, { type: 'withheld name' });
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
  readonly policy: PolicyOrigin;
  /** Those in which `check --live` has sought its credentials. */
  clusters?: readonly string[];
  objects = 0;
  /** Something was read that is a manifest, even if no rule is about its kind. */
  sawManifest = false;
  failsOnNotChecked = false;

  constructor(command: Report['command'], policy: PolicyOrigin) {
    this.command = command;
    this.policy = policy;
  }

  add(findings: readonly ReportedFinding[]): void {
    for (const finding of findings) {
      this.sawManifest = true;
      if (finding.crash)
        this.errors.push({
          file: finding.file,
          resource: finding.kind,
          message: `${finding.rule}: ${messageOf(finding)}`,
        });
      else (finding.allowlisted === undefined ? this.findings : this.allowlisted).push(fitToShow(finding));
    }
  }

  tally(action: Threshold): number {
    return this.findings.filter((finding) => finding.action === action).length;
  }

  /** A repository may hold templates beside its manifests. So `check` is incomplete only if it could make nothing of any file. */
  get incomplete(): boolean {
    if (this.errors.length > 0) return true;
    if (this.command === 'audit' || this.failsOnNotChecked) return this.notChecked.length > 0;
    if (
      this.objects > 0 ||
      this.sawManifest ||
      this.notChecked.some(({ reason }) => reason === 'chart' || reason === 'jsonnet')
    )
      return false;
    return this.notChecked.some(({ reason }) => reason === undefined || reason === 'template');
  }

  exitStatus(threshold: Threshold): number {
    if (this.incomplete) return 2;
    return this.findings.some((finding) => reaches(finding, threshold)) ? 1 : 0;
  }
}
