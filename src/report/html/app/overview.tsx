// Totals and charts. Each follows every filter but its own, so that its other choices stay in sight.

import type { JSX } from 'preact';
import { groupBy } from '../../../text/groups.ts';
import { count } from '../../../text/words.ts';
import { TONES } from './cells.tsx';
import { type PageFinding, STANDINGS, STATUSES } from './page-data.ts';
import { findingsIn, type Model, secretsIn } from './selection.ts';
import { addressOf, type Filter, narrowed, type View } from './view.ts';

interface Props {
  readonly model: Model;
  readonly view: View;
}

interface Share {
  readonly value: string;
  readonly amount: number;
}

/** Chooses a value, or drops it if it is chosen. */
function choosing(view: View, filter: Filter, value: string): { href: string; 'aria-current'?: true } {
  const isChosen = view[filter] === value;
  return {
    href: addressOf(narrowed(view, { [filter]: isChosen ? '' : value })),
    'aria-current': isChosen || undefined,
  };
}

type Total = Share & { readonly value: keyof typeof TONES };

function Totals({
  model,
  view,
  filter,
  totals,
}: Props & { readonly filter: Filter; readonly totals: readonly Total[] }): JSX.Element {
  function figureOf(amount: number): string {
    if (!model.isPartial) return String(amount);
    return amount === 0 ? 'unknown' : `${amount} or more`;
  }
  return (
    <ul class="totals">
      {totals.map(({ value, amount }) => (
        <li>
          <a {...choosing(view, filter, value)}>
            <b class={amount > 0 ? TONES[value] : undefined}>{figureOf(amount)}</b>{' '}
            {LABELS[value][amount === 1 ? 0 : 1]}
          </a>
        </li>
      ))}
    </ul>
  );
}

function Chart({
  title,
  view,
  filter,
  shares,
}: {
  readonly title: string;
  readonly view: View;
  readonly filter: Filter;
  readonly shares: readonly Share[];
}): JSX.Element {
  const whole = shares.reduce((sum, { amount }) => sum + amount, 0);
  const percentOf = (amount: number): string =>
    amount < whole / 100 ? '<1%' : `${Math.round((100 * amount) / whole)}%`;
  return (
    <figure id={`by-${filter}`}>
      <figcaption>{title}</figcaption>
      {shares.length === 0 && <p class="soft">None was found.</p>}
      {shares
        .toSorted((one, other) => other.amount - one.amount)
        .map(({ value, amount }) => (
          <a {...choosing(view, filter, value)}>
            <span>{value}</span>
            <span class="track">
              <span style={{ width: `${(100 * amount) / whole}%` }} />
            </span>
            <b>{amount}</b>
            <span class="soft">{percentOf(amount)}</span>
          </a>
        ))}
    </figure>
  );
}

/** For one, and for any other number. */
const LABELS: Record<Total['value'], readonly [string, string]> = {
  refused: ['Secret would be refused', 'Secrets would be refused'],
  'needs action': ['other finding needs action', 'other findings need action'],
  expected: ['is expected', 'are expected'],
  allowlisted: ['is allowlisted', 'are allowlisted'],
  'not met': ['Secret does not meet the requirements', 'Secrets do not meet the requirements'],
  'not proved': ['is not proved to meet them', 'are not proved to meet them'],
  met: ['meets them', 'meet them'],
};

function Statuses({ model, view }: Props): JSX.Element {
  const byStatus = groupBy(findingsIn(model, { ...view, status: '' }), ({ status }) => status);
  const totals = STATUSES.map((value) => {
    const findings = byStatus.get(value) ?? [];
    // One Secret may be refused for several reasons.
    const amount = value === 'refused' ? new Set(findings.flatMap(({ secrets }) => secrets)).size : findings.length;
    return { value, amount };
  });
  return <Totals model={model} view={view} filter="status" totals={totals} />;
}

function Standings({ model, view }: Props): JSX.Element | null {
  if (!model.secrets.some(({ standing }) => standing)) return null;
  const byStanding = groupBy(secretsIn(model, { ...view, standing: '' }), ({ standing }) => standing);
  const totals = STANDINGS.map((value) => ({
    value,
    amount: byStanding.get(value)?.length ?? 0,
  }));
  return <Totals model={model} view={view} filter="standing" totals={totals} />;
}

function Origins({ model, view }: Props): JSX.Element {
  const secrets = secretsIn(model, { ...view, origin: '' });
  const shares = [...groupBy(secrets, ({ origin }) => origin)].map(([value, same]) => ({ value, amount: same.length }));
  return (
    <Chart
      title={
        model.isPartial ? 'The Secrets that were read, by origin' : `${count(secrets.length, 'Secret')}, by origin`
      }
      view={view}
      filter="origin"
      shares={shares}
    />
  );
}

function Rules({ model, view }: Props): JSX.Element {
  const isCharted = ({ status }: PageFinding): boolean =>
    Boolean(view.status) || status === 'refused' || status === 'needs action';
  const findings = findingsIn(model, { ...view, rule: '' }).filter(isCharted);
  const shares = [...groupBy(findings, ({ rule }) => rule)].map(([value, same]) => ({ value, amount: same.length }));
  return (
    <Chart
      title={`Findings by rule: ${view.status ?? 'refused, or needs action'}`}
      view={view}
      filter="rule"
      shares={shares}
    />
  );
}

export function Overview(props: Props): JSX.Element {
  if (props.model.command === 'inventory')
    return (
      <>
        <Origins {...props} />
        <Standings {...props} />
      </>
    );
  return (
    <>
      <Statuses {...props} />
      <div class="charts">
        <Rules {...props} />
        <Origins {...props} />
      </div>
    </>
  );
}
