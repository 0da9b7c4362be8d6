import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Location, Log, Notification } from 'sarif';
import manifest from '../../package.json' with { type: 'json' };
import { RULES } from '../rules/index.ts';
import type { Report } from '../scan/report.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { printable } from '../text/words.ts';
import { jsonOfPolicy } from './policy.ts';
import { fromRepositoryRoot } from './repository.ts';
import { objectOf, sentenceOf, whyUnchecked } from './wording.ts';

const LEVELS = { deny: 'error', warn: 'warning', record: 'note' } as const;

/** In SARIF, square brackets make a link and braces a parameter. */
function message(text: string): { text: string } {
  return { text: text.replace(/[[\]\\]/g, '\\$&').replace(/[{}]/g, '$&$&') };
}

/** GitHub refuses a result without a file, so an object in a cluster gets a path that stands for it. */
function locations(file: string | undefined, line: number | undefined, name: string): Location[] {
  const path = file === undefined ? `cluster/${name.replace(' ', '/')}` : fromRepositoryRoot(file);
  const uri = isAbsolute(path)
    ? pathToFileURL(path).href
    : printable(path).split('/').map(encodeURIComponent).join('/');
  const physicalLocation = { artifactLocation: { uri }, region: { startLine: line ?? 1 } };
  return [
    file === undefined
      ? { physicalLocation, logicalLocations: [{ fullyQualifiedName: name, kind: 'resource' }] }
      : { physicalLocation },
  ];
}

function notification(level: Notification.level, prefix: string, unchecked: Unchecked): Notification {
  return {
    level,
    message: message(prefix + whyUnchecked(unchecked)),
    locations: locations(unchecked.file, unchecked.line, unchecked.resource ?? ''),
  };
}

export function sarif(report: Report): string {
  const rules = RULES.filter(({ places }) => places.includes(report.command));
  const log: Log = {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: {
          driver: {
            name: 'secretgate',
            version: manifest.version,
            rules: rules.map(({ id, summary, explanation, defaultAction }) => ({
              id,
              shortDescription: message(`Fires when ${summary}.`),
              help: message(explanation),
              defaultConfiguration: { level: LEVELS[defaultAction] },
            })),
          },
        },
        properties: { policy: jsonOfPolicy(report.policy) },
        invocations: [
          {
            executionSuccessful: !report.incomplete,
            toolExecutionNotifications: [
              ...report.errors.map((unchecked) => notification('error', '', unchecked)),
              ...report.notChecked.map((unchecked) => notification('warning', 'Not checked: ', unchecked)),
            ],
          },
        ],
        results: report.findings.map((finding) => ({
          ruleId: finding.rule,
          level: LEVELS[finding.action],
          message: message(sentenceOf(finding)),
          locations: locations(finding.file, finding.line, objectOf(finding)),
        })),
      },
    ],
  };
  return JSON.stringify(log, null, 2);
}
