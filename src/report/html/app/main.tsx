// The entry point of the page's own bundle, which runs in the reader's browser.

import { type JSX, render } from 'preact';
import { choicesIn, Filters } from './filters.tsx';
import { Findings } from './findings.tsx';
import { Overview } from './overview.tsx';
import type { PageData } from './page-data.ts';
import { SecretPage } from './secret-page.tsx';
import { Secrets } from './secrets.tsx';
import { findingsIn, modelOf, secretsIn } from './selection.ts';
import { currentView, type View } from './view.ts';

/** The page defines it before this script. */
declare const PAGE_DATA: PageData;

const model = modelOf(PAGE_DATA);
const choices = choicesIn(model);

function Report({ view, isPrinting }: { readonly view: View; readonly isPrinting: boolean }): JSX.Element {
  const opened = model.secretsById.get(view.secret ?? '');
  if (opened) return <SecretPage model={model} secret={opened} view={view} isPrinting={isPrinting} />;
  const findings = <Findings rows={findingsIn(model, view)} view={view} isPrinting={isPrinting} />;
  const secrets = <Secrets model={model} rows={secretsIn(model, view)} view={view} isPrinting={isPrinting} />;
  return (
    <>
      {view.secret && <p class="narrowed">This report has no Secret {view.secret}.</p>}
      <Filters choices={choices} view={view} />
      <Overview model={model} view={view} />
      {model.command === 'audit' ? [findings, secrets] : [secrets, findings]}
    </>
  );
}

function draw(isPrinting = false): void {
  render(<Report view={currentView()} isPrinting={isPrinting} />, document.querySelector('main') ?? document.body);
}

let shown = currentView();
let placeInList = 0;
addEventListener('hashchange', () => {
  const before = shown;
  shown = currentView();
  if (!before.secret) placeInList = scrollY;
  draw();
  if (shown.secret && shown.secret !== before.secret) document.getElementById('opened')?.focus();
  else if (before.secret && !shown.secret) scrollTo({ top: placeInList });
});
addEventListener('beforeprint', () => draw(true));
addEventListener('afterprint', () => draw());
draw();
