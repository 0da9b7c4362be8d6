import { isDoubtful } from '../policy/origin.ts';
import { Report, type Threshold } from '../scan/report.ts';
import { auditText } from './audit-text.ts';
import { github } from './github.ts';
import { json } from './json.ts';
import { junit } from './junit.ts';
import { usingPolicy } from './policy.ts';
import { sarif } from './sarif.ts';
import { type Paint, textReport } from './text.ts';
import { uncheckedLines } from './wording.ts';

export interface ReportOptions {
  readonly format: 'text' | 'json' | 'sarif' | 'junit' | 'github';
  readonly failOn: Threshold;
  readonly all?: boolean;
}

/** The findings of `check` or `audit`. */
export function renderReport(report: Report, { format, failOn, all }: ReportOptions, paint: Paint): string {
  switch (format) {
    case 'text':
      return report.command === 'audit'
        ? auditText(report, paint, { failOn, all })
        : textReport(report, paint, { failOn, all });
    case 'json':
      return json(report, failOn);
    case 'sarif':
      return sarif(report);
    case 'junit':
      return junit(report, failOn);
    case 'github':
      return github(report);
  }
}

/** For standard error. A format for programs goes to a file, and the job's log would otherwise not say why it failed. */
export function asidesOf(report: Report, format: ReportOptions['format'] | 'html'): string[] {
  if (format === 'text') return [];
  if (format === 'github') return report.notes;
  const policy = isDoubtful(report.policy) ? [usingPolicy(report.policy)] : [];
  const holdsNotes = format === 'json' || format === 'html';
  return [...uncheckedLines(report), ...(holdsNotes ? [] : report.notes), ...policy];
}
