import type { JSX } from 'preact';
import { type PageData, STANDINGS, STATUSES } from './page-data.ts';
import { naturalOrder } from './table.tsx';
import { addressOf, type Filter, FILTERS, go, narrowed, replaceView, type View } from './view.ts';

type Choices = Readonly<Record<Exclude<Filter, 'search'>, readonly string[]>>;

const distinct = (values: readonly (string | undefined)[]): string[] =>
  [...new Set(values)].flatMap((value) => (value ? [value] : [])).sort(naturalOrder);

export function choicesIn({ findings, secrets }: PageData): Choices {
  return {
    namespace: distinct([...findings, ...secrets].map(({ namespace }) => namespace)),
    app: distinct([...findings, ...secrets].flatMap(({ apps }) => apps)),
    rule: distinct(findings.map(({ rule }) => rule)),
    status: findings.length > 0 ? STATUSES : [],
    origin: distinct(secrets.map(({ origin }) => origin)),
    standing: secrets.some(({ standing }) => standing) ? STANDINGS : [],
  };
}

function Choice({
  filter,
  values,
  view,
}: {
  readonly filter: Filter;
  readonly values: readonly string[];
  readonly view: View;
}): JSX.Element | null {
  const chosen = view[filter] ?? '';
  // An address from another report may name what this one does not have.
  const options = chosen === '' || values.includes(chosen) ? values : [chosen, ...values];
  if (options.length === 0) return null;
  return (
    <label>
      <span>{filter}</span>
      <select
        id={filter}
        autocomplete="off"
        value={chosen}
        onChange={({ currentTarget }) => go(narrowed(view, { [filter]: currentTarget.value }))}
      >
        <option value="">all</option>
        {options.map((value) => (
          <option value={value}>{value}</option>
        ))}
      </select>
    </label>
  );
}

export function Filters({ choices, view }: { readonly choices: Choices; readonly view: View }): JSX.Element {
  const chosen = FILTERS.filter((filter) => view[filter]).map((filter) => `${filter} "${view[filter] ?? ''}"`);
  return (
    <div role="search">
      <div class="filters">
        <label>
          <span>search</span>
          <input
            id="search"
            type="search"
            autocomplete="off"
            value={view.search ?? ''}
            onInput={({ currentTarget }) => replaceView(narrowed(view, { search: currentTarget.value }))}
          />
        </label>
        {FILTERS.map(
          (filter) => filter !== 'search' && <Choice filter={filter} values={choices[filter]} view={view} />,
        )}
      </div>
      {chosen.length > 0 && (
        <p class="narrowed">
          All below is narrowed to {chosen.join(', ')}. <a href={addressOf({})}>Show everything</a>
        </p>
      )}
    </div>
  );
}
