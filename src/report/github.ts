import { isDoubtful, type PolicyOrigin } from '../policy/origin.ts';
import type { Report } from '../scan/report.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { printable } from '../text/words.ts';
import { usingPolicy } from './policy.ts';
import { fromRepositoryRoot } from './repository.ts';
import { sentenceOf, summaryOf, whereOf, whyUnchecked } from './wording.ts';

const COMMANDS = { deny: 'error', warn: 'warning', record: 'notice' } as const;

function escaped(text: string, reserved: RegExp): string {
  return printable(text).replace(reserved, encodeURIComponent);
}

/** Past the tenth of a kind, GitHub only logs the message, so that says where too. */
function annotation(command: string, title: string, about: Unchecked): string {
  const { file: given, line, resource } = about;
  const message = whyUnchecked(about);
  const file = given === undefined ? undefined : fromRepositoryRoot(given);
  const properties = Object.entries({ file, line, title })
    .flatMap(([name, value]) => (value === undefined ? [] : `${name}=${escaped(String(value), /[%:,]/g)}`))
    .join(',');
  const where = whereOf({ file, line, resource });
  return `::${command} ${properties}::${escaped(where === '' ? message : `${where}: ${message}`, /%/g)}`;
}

/** A line of the log, and a warning if the webhook may go by another policy. */
function policyLine(policy: PolicyOrigin): string {
  const message = usingPolicy(policy);
  return isDoubtful(policy) ? annotation('warning', 'policy', { message }) : message;
}

/** Workflow commands, which GitHub Actions shows on the lines of a pull request. */
export function github(report: Report): string {
  return [
    ...report.findings.map((finding) =>
      annotation(COMMANDS[finding.action], finding.rule, { ...finding, message: sentenceOf(finding) }),
    ),
    ...report.notChecked.map((unchecked) => annotation('warning', 'not checked', unchecked)),
    ...report.errors.map((unchecked) => annotation('error', 'could not be read', unchecked)),
    policyLine(report.policy),
    summaryOf(report),
  ].join('\n');
}
