/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
import type { PageData, PageFinding, PageSecret } from './data.ts';

/** Runs in the reader's browser, from its own source text. So it may use nothing from outside itself. */
export function showPage({ command, findings, secrets }: PageData): void {
  const PAGE_SIZE = 50;
  const make = <Tag extends keyof HTMLElementTagNameMap>(
    tag: Tag,
    properties: Partial<HTMLElementTagNameMap[Tag]>,
    ...children: (Node | string)[]
  ): HTMLElementTagNameMap[Tag] => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

  function chart(title: string, values: readonly string[]): HTMLElement {
    const counts = new Map<string, number>();
    for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
    const bars = [...counts].sort(([, one], [, other]) => other - one).slice(0, 8);
    const rows = bars.flatMap(([label, value]) => [
      make('span', {}, label),
      make('progress', { value, max: bars[0]?.[1], ariaLabel: label }),
      make('b', {}, String(value)),
    ]);
    return make(
      'figure',
      {},
      make('figcaption', {}, title),
      make('div', { className: 'bars' }, ...(rows.length > 0 ? rows : ['None'])),
    );
  }

  function choice(id: string, values: readonly string[]): HTMLSelectElement {
    const options = [...new Set(values)]
      .filter(Boolean)
      .sort()
      .map((value) => make('option', { value }, value));
    const select = make('select', { id }, make('option', { value: '' }, 'all'));
    for (const option of options) select.append(option);
    return select;
  }
  const everything = [...findings, ...secrets];
  const filters = {
    Search: make('input', { id: 'search', type: 'search' }),
    Namespace: choice(
      'namespace',
      everything.map(({ namespace }) => namespace),
    ),
    Rule: choice(
      'rule',
      findings.map(({ rule }) => rule),
    ),
    App: choice(
      'app',
      everything.map(({ app }) => app),
    ),
  };
  const form = make(
    'div',
    { className: 'filters', role: 'search' },
    ...Object.entries(filters).map(([title, control]) => make('label', {}, title, control)),
  );

  type Column<Row> = readonly [title: string, text: (row: Row) => string, cell?: (row: Row) => Node];
  function table<Row extends PageFinding | PageSecret>(
    title: string,
    all: readonly Row[],
    columns: readonly Column<Row>[],
  ): HTMLElement {
    const [body, status] = [make('tbody', {}), make('span', { role: 'status' })];
    let [rows, page] = [[...all], 0];
    function isShown(row: Row): boolean {
      const { Search, Namespace, Rule, App } = filters;
      const rules: readonly string[] = 'rules' in row ? row.rules : [row.rule];
      const wanted = Search.value.toLowerCase();
      const chosen =
        [row.namespace, ''].includes(Namespace.value) &&
        [row.app, ''].includes(App.value) &&
        [...rules, ''].includes(Rule.value);
      return chosen && (wanted === '' || Object.values(row).join(' ').toLowerCase().includes(wanted));
    }
    function draw(to: number): void {
      const shown = rows.filter(isShown);
      page = Math.max(0, Math.min(to, Math.ceil(shown.length / PAGE_SIZE) - 1));
      const part = shown.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
      body.replaceChildren(
        ...part.map((row) =>
          make('tr', {}, ...columns.map(([, text, cell]) => make('td', {}, cell?.(row) ?? text(row)))),
        ),
      );
      status.textContent =
        part.length === 0 ? 'None' : `${page * PAGE_SIZE + 1} to ${page * PAGE_SIZE + part.length} of ${shown.length}`;
    }
    const order = new Intl.Collator('en', { numeric: true });
    const heads: HTMLElement[] = columns.map(([name, text], index) => {
      const onclick = (): void => {
        const sign = heads[index]?.ariaSort === 'ascending' ? -1 : 1;
        for (const [other, head] of heads.entries())
          head.ariaSort = other === index ? (sign > 0 ? 'ascending' : 'descending') : null;
        rows = rows.sort((one, other) => sign * order.compare(text(one), text(other)));
        draw(0);
      };
      return make('th', { scope: 'col' }, make('button', { onclick }, name));
    });
    form.addEventListener('input', () => draw(0));
    draw(0);
    const pager = make(
      'p',
      { className: 'pager' },
      status,
      make('button', { onclick: () => draw(page - 1) }, 'Previous'),
      make('button', { onclick: () => draw(page + 1) }, 'Next'),
    );
    return make(
      'section',
      { id: title.toLowerCase() },
      make('h2', {}, title),
      pager,
      make('table', {}, make('thead', {}, make('tr', {}, ...heads)), body),
    );
  }

  function way({ name, source, keys, users, possibleUsers }: PageSecret): Node {
    const box = (title: string, lines: readonly string[]): Node =>
      make('li', {}, make('b', {}, title), ...lines.slice(0, 50).map((line) => make('div', {}, line)));
    const using = [...users, ...possibleUsers.map((user) => `possibly ${user}`)];
    const steps = [
      box('From', [source]),
      box('Keys', [keys]),
      box('Used by', using.length > 0 ? using : ['nothing that was found']),
    ];
    return make('details', {}, make('summary', {}, name), make('ol', { className: 'way' }, ...steps));
  }

  const tables = [
    table('Findings', findings, [
      ['Action', (row) => row.action, (row) => make('span', { className: `tag ${row.action}` }, row.action)],
      ['Rule', (row) => row.rule],
      ['Namespace', (row) => row.namespace],
      ['App', (row) => row.app],
      ['Object', (row) => row.object],
      ['What to do', (row) => row.message],
    ]),
    table('Secrets', secrets, [
      ['Namespace', (row) => row.namespace],
      ['Secret', (row) => row.name, way],
      ['Origin', (row) => row.origin],
      ['App', (row) => row.app],
      ['Users', (row) => String(row.users.length)],
      ['Changed', (row) => row.changed],
      ['Expires', (row) => row.expires],
      ['Protected', (row) => row.protection],
    ]),
  ];
  const urgent = findings.filter(({ triage }) => triage !== 'expected');
  const charts = make(
    'div',
    { className: 'charts' },
    chart(
      'Findings that need action, by rule',
      urgent.map(({ rule }) => rule),
    ),
    chart(
      'Secrets by origin',
      secrets.map(({ origin }) => origin),
    ),
  );
  document.querySelector('main')?.append(charts, form, ...(command === 'audit' ? tables : tables.reverse()));
}
