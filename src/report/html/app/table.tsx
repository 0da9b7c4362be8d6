import type { ComponentChildren, JSX } from 'preact';
import { go, type TableName, type View } from './view.ts';

const PAGE_SIZE = 50;

export interface Column<Row> {
  readonly title: string;
  /** What it is sorted by. Rows without a value come last in either direction. */
  readonly value: (row: Row) => string | number | undefined;
  /** By default, the value. */
  readonly cell?: (row: Row) => ComponentChildren;
}

export const naturalOrder = new Intl.Collator('en', { numeric: true }).compare;

function sorted<Row>(rows: readonly Row[], { value }: Column<Row>, sign: number): Row[] {
  const keyed = rows.map((row) => ({ row, key: String(value(row) ?? '') }));
  keyed.sort(
    (one, other) => Number(one.key === '') - Number(other.key === '') || sign * naturalOrder(one.key, other.key),
  );
  return keyed.map(({ row }) => row);
}

interface Props<Row> {
  readonly name: TableName;
  readonly title: string;
  readonly rows: readonly Row[];
  readonly columns: readonly Column<Row>[];
  readonly view: View;
  /** On paper there are no further pages to turn to. */
  readonly isPrinting: boolean;
}

export function Table<Row>({ name, title, rows, columns, view, isPrinting }: Props<Row>): JSX.Element {
  const order = view[`${name}Order`] ?? '';
  const isDescending = order.startsWith('-');
  const sortedBy = columns.find((column) => column.title === order.replace('-', ''));
  const all = sortedBy ? sorted(rows, sortedBy, isDescending ? -1 : 1) : rows;
  const pages = isPrinting ? 1 : Math.max(1, Math.ceil(rows.length / PAGE_SIZE));
  const page = Math.min(Math.max(1, Number.parseInt(view[`${name}Page`] ?? '') || 1), pages);
  const first = (page - 1) * PAGE_SIZE;
  const shown = isPrinting ? all : all.slice(first, first + PAGE_SIZE);
  const turnTo = (to: number): void => go({ ...view, [`${name}Page`]: String(to) });
  function sortBy(column: Column<Row>): void {
    const next = column === sortedBy && !isDescending ? `-${column.title}` : column.title;
    go({ ...view, [`${name}Order`]: next, [`${name}Page`]: '' });
  }
  const direction = isDescending ? 'descending' : 'ascending';

  return (
    <section id={name} aria-labelledby={`${name}-title`}>
      <div class="bar">
        <h2 id={`${name}-title`}>{title}</h2>
        <span role="status">
          {rows.length === 0 ? 'None' : `Rows ${first + 1} to ${first + shown.length} of ${rows.length}`}
        </span>
        {pages > 1 && (
          <span class="pager">
            <button disabled={page === 1} onClick={() => turnTo(page - 1)}>
              Previous
            </button>
            <button disabled={page === pages} onClick={() => turnTo(page + 1)}>
              Next
            </button>
          </span>
        )}
      </div>
      {rows.length > 0 && (
        <table>
          <thead>
            <tr>
              {columns.map((column) => (
                <th scope="col" aria-sort={column === sortedBy ? direction : undefined}>
                  <button onClick={() => sortBy(column)}>{column.title}</button>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((row) => (
              <tr>
                {columns.map(({ title: label, value, cell = value }) => (
                  <td data-label={label}>{cell(row)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </section>
  );
}
