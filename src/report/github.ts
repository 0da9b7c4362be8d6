import type { Unchecked } from '../inventory/unchecked.ts';
import { printable } from '../text/words.ts';
import type { Report } from './report.ts';
import { sentenceOf, summaryOf } from './wording.ts';

const COMMANDS = { deny: 'error', warn: 'warning', record: 'notice' } as const;

function escaped(text: string, reserved: RegExp): string {
  return printable(text).replace(reserved, encodeURIComponent);
}

function annotation(command: string, title: string, { file, line, resource, message }: Unchecked): string {
  const properties = Object.entries({ file, line, title })
    .flatMap(([name, value]) => (value === undefined ? [] : `${name}=${escaped(String(value), /[%:,]/g)}`))
    .join(',');
  return `::${command} ${properties}::${escaped(resource === undefined ? message : `${resource}: ${message}`, /%/g)}`;
}

/** Workflow commands, which GitHub Actions shows on the lines of a pull request. */
export function github(report: Report): string {
  return [
    ...report.findings.map((finding) =>
      annotation(COMMANDS[finding.action], finding.rule, { ...finding, message: sentenceOf(finding) }),
    ),
    ...report.notChecked.map((unchecked) => annotation('warning', 'not checked', unchecked)),
    ...report.errors.map((unchecked) => annotation('error', 'could not be read', unchecked)),
    summaryOf(report),
  ].join('\n');
}
