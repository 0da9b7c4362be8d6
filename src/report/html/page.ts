import { createHash } from 'node:crypto';
import type { SecretRow } from '../../inventory/rows.ts';
import type { Report, Threshold } from '../../scan/report.ts';
import { countRefused, type Triage } from '../../scan/triage.ts';
import { timeOf } from '../../text/time.ts';
import { describePolicy } from '../policy.ts';
import { describeUnchecked } from '../wording.ts';
import { showPage } from './browser.ts';
import { type PageData, pageDataOf } from './data.ts';

const STYLE = `
:root { color-scheme: light dark; --ink: #1c2330; --soft: #566174; --paper: #fff; --card: #f3f5f9; --line: #d5dae3; --accent: #2457c5; --deny: #b3261e; --warn: #8a5a00 }
@media (prefers-color-scheme: dark) { :root { --ink: #e4e8f0; --soft: #a3adbf; --paper: #12161d; --card: #1c222d; --line: #343d4d; --accent: #8ab0ff; --deny: #ff8a80; --warn: #f2c261 } }
body { font: 14px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--paper); max-width: 84rem; margin: 0 auto; padding: 1rem 1.5rem }
h1 { font-size: 1.5rem; margin-bottom: 0 } h2 { margin: 1.5rem 0 0; float: left } header p, label, .pager { color: var(--soft) }
.tiles, .charts, .filters, .way { display: flex; flex-wrap: wrap; gap: .75rem; margin: .75rem 0; padding: 0; list-style: none }
.tiles li, figure, .way li { flex: 1 1 10rem; background: var(--card); border-radius: .5rem; padding: .75rem 1rem; margin: 0 }
.tiles b { display: block; font-size: 1.7rem } figure { flex-basis: 22rem } figcaption { font-weight: 600; margin-bottom: .4rem }
.bars { display: grid; grid-template-columns: auto 1fr auto; gap: .15rem .75rem; align-items: center }
progress { width: 100%; accent-color: var(--accent) } label { display: grid }
input, select, button { font: inherit; color: var(--ink); background: var(--card); border: 1px solid var(--line); border-radius: .3rem; padding: .25rem .6rem; max-width: 16rem }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px } button, summary { cursor: pointer }
.pager { display: flex; gap: .5rem; justify-content: end; align-items: center; margin: 1.5rem 0 .25rem }
table { width: 100%; border-collapse: collapse } th, td { text-align: left; vertical-align: top; padding: .35rem .6rem; border-bottom: 1px solid var(--line); overflow-wrap: break-word }
th button { all: unset; font-weight: 600; cursor: pointer } th button:focus-visible { outline: 2px solid var(--accent) }
[aria-sort=ascending] button::after { content: " \\2191" } [aria-sort=descending] button::after { content: " \\2193" }
#findings td:nth-child(2) { white-space: nowrap } #secrets td:nth-child(2) { width: 45% }
.tag { font-weight: 600; color: var(--soft) } .deny { color: var(--deny) } .warn { color: var(--warn) }
.way li + li b::before { content: "\\2192  "; color: var(--accent) }
`;

const escapedText = (text: string): string => text.replace(/[<>&"']/g, (character) => `&#${character.charCodeAt(0)};`);
const hashSource = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

/** One file that loads nothing else, and that its own policy keeps from doing so. */
export function htmlReport(
  command: PageData['command'],
  report: Report,
  rows: readonly SecretRow[],
  failOn: Threshold = 'deny',
): string {
  const data = pageDataOf(command, report, rows, failOn);
  const script = `(${showPage.toString()})(JSON.parse(document.getElementById('data').textContent))`;
  const having = (triage: Triage): number => data.findings.filter((finding) => finding.triage === triage).length;
  const tiles = [
    [countRefused(report.findings), 'would be refused', 'deny'],
    [having('needs action'), 'more need action', 'warn'],
    [having('expected'), 'are expected', ''],
    [rows.length, 'Secrets', ''],
  ] as const;
  const remarks = [
    `Judged by ${describePolicy(report.policy)}, at ${timeOf(Date.now())}.`,
    ...[...report.notChecked, ...report.errors].map((unchecked) => `Incomplete: ${describeUnchecked(unchecked)}`),
    ...report.notes,
  ];
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${hashSource(script)}; style-src ${hashSource(STYLE)}">
<title>secretgate ${command}</title>
<style>${STYLE}</style>
<header><h1>secretgate ${command}</h1>${remarks.map((remark) => `<p>${escapedText(remark)}</p>`).join('')}</header>
<main><ul class="tiles">${tiles.map(([amount, label, style]) => `<li><b class="${style}">${amount}</b>${label}</li>`).join('')}</ul>
<noscript>The charts and tables need JavaScript.</noscript></main>
<script id="data" type="application/json">${JSON.stringify(data).replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
</html>
`;
}
