import type { Finding } from '../policy/finding.ts';
import type { ReportedFinding } from '../report/report.ts';
import { showKey, WITHHELD } from '../text/names.ts';

const MAX_LINES = 5;

/** A finding at the line of its first key. Keys whose names cannot be shown are given by their lines instead. */
export function atKeys(
  finding: Finding,
  file: string,
  lineOfKey: (key: string) => number | undefined,
): ReportedFinding {
  const { keys: [first = ''] = [], keys = [] } = finding;
  const lines = keys
    .filter((key) => showKey(key) === WITHHELD)
    .slice(0, MAX_LINES)
    .map(lineOfKey);
  const where = `${lines.length === 1 ? 'line' : 'lines'} ${lines.join(', ')}`;
  const note = lines.length === 0 ? '' : ` A name is withheld if it may be a value: see ${where}.`;
  return { ...finding, cause: finding.cause + note, file, line: lineOfKey(first) };
}
