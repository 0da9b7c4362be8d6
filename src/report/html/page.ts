import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Threshold } from '../../scan/report.ts';
import type { Survey } from '../../survey/survey.ts';
import { timeOf } from '../../text/time.ts';
import { showName } from '../../values/names.ts';
import { titleOfScope } from '../locate.ts';
import { describePolicy, labelEffectsOf, loosenedLabelsOf } from '../policy.ts';
import { describeUnchecked } from '../wording.ts';
import type { PageData } from './app/page-data.ts';
import { pageDataOf } from './data.ts';
import { verdictOn } from './verdict.ts';

const escaped = (text: string): string => text.replace(/[<>&"']/g, (character) => `&#${character.charCodeAt(0)};`);
const hashSource = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

function factsOf({ report, target }: Survey, cluster: string): string {
  const labels = labelEffectsOf(report.policy);
  const loosened = labels?.loosened.map((one) => `${showName(one.namespace)} (${loosenedLabelsOf(one)})`);
  const facts = {
    Cluster: cluster,
    Scope: titleOfScope(target.namespace),
    'Judged by': describePolicy(report.policy),
    'Loosened by a label': loosened?.join(', '),
    'Read at': timeOf(target.now),
  };
  return Object.entries(facts)
    .map(([term, value]) => (value ? `<dt>${term}</dt><dd>${escaped(value)}</dd>` : ''))
    .join('');
}

function listOf(title: string, lines: readonly string[]): string {
  const items = lines.map((line) => `<li>${escaped(line)}</li>`).join('');
  return items && `<div class="unread"><b>${title}</b><ul>${items}</ul></div>`;
}

export interface PageOptions {
  readonly command: PageData['command'];
  readonly cluster: string;
  readonly failOn?: Threshold;
  /** Where the build has put the page's script and style. */
  readonly folder?: string;
}

/** One file that loads nothing else, and that its own policy keeps from doing so. Its head needs no script. */
export function htmlReport(
  survey: Survey,
  { command, cluster, failOn = 'deny', folder = import.meta.dirname }: PageOptions,
): string {
  const { report } = survey;
  const data = pageDataOf(command, survey, failOn);
  const { words, tone } = verdictOn(data, survey, failOn);
  const style = readFileSync(join(folder, 'report-style.css'), 'utf8');
  const scripts = [
    `const PAGE_DATA = ${JSON.stringify(data).replaceAll('<', '\\u003c')};`,
    readFileSync(join(folder, 'report-page.js'), 'utf8'),
  ];
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${scripts.map(hashSource).join(' ')}; style-src ${hashSource(style)}">
<title>secretgate ${command} of ${escaped(cluster)}</title>
<style>${style}</style>
<header>
<p class="soft">secretgate ${command}</p>
<h1 class="${tone}">${escaped(words)}</h1>
<dl>${factsOf(survey, cluster)}</dl>
${listOf('Not read', [...report.notChecked, ...report.errors].map(describeUnchecked))}${listOf('Notes', report.notes)}
<noscript>The charts and tables need JavaScript.</noscript>
</header>
<main></main>
${scripts.map((script) => `<script>${script}</script>`).join('\n')}
</html>
`;
}
