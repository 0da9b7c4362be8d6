import type { Unchecked } from '../inventory/unchecked.ts';
import { groupBy } from '../text/groups.ts';
import { count, printable } from '../text/words.ts';
import { byApp } from './groups.ts';
import type { Report, ReportedFinding } from './report.ts';
import { objectOf, pathOf, summaryOf, whereOf } from './wording.ts';

export type Paint = (style: 'red' | 'yellow' | 'dim' | 'bold', text: string) => string;

const STYLES = { deny: 'red', warn: 'yellow', record: 'dim' } as const;

function entry(finding: ReportedFinding, paint: Paint): string {
  const { line, action, wouldDeny, rule, cause, fix } = finding;
  const verdict = paint(STYLES[action], wouldDeny ? 'warn (would be denied)' : action);
  const text = `  ${line === undefined ? '' : `${line}: `}${verdict} [${rule}] ${objectOf(finding)}: ${cause}\n      ${paint('dim', fix)}`;
  // The older spelling of a workflow command, which a runner looks for anywhere in a line.
  return text.replaceAll('##[', '##?');
}

function groups({ command, findings }: Report): (readonly [string, readonly ReportedFinding[]])[] {
  if (command === 'check') return [...groupBy(findings, ({ file = '' }) => pathOf(file))];
  return byApp(findings).map(({ namespace, source, app, refused, findings: members }) => {
    const owner = [
      namespace ? `namespace ${namespace}` : 'cluster-wide',
      source && `source ${source}`,
      app && `app ${app}`,
    ];
    const refusals = refused > 0 ? `: ${count(refused, 'Secret')} would be refused if written again` : '';
    return [printable(owner.filter(Boolean).join(', ')) + refusals, members];
  });
}

export function textReport(report: Report, paint: Paint): string {
  const section = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [[paint('bold', title), ...lines].join('\n')] : [];
  const unchecked = (item: Unchecked): string => `  ${whereOf(item)}: ${item.message}`;
  return [
    ...groups(report).flatMap(([title, findings]) =>
      section(
        title,
        findings.map((finding) => entry(finding, paint)),
      ),
    ),
    ...section('Not checked', report.notChecked.map(unchecked)),
    ...section('Errors', report.errors.map(unchecked)),
    report.notes.map((note) => `${note}\n`).join('') +
      summaryOf(report) +
      (report.findings.length > 0 ? '\nTo have a rule explained: secretgate rules RULE' : ''),
  ].join('\n\n');
}
