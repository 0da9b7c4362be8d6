// All that the reader has chosen stands in the address, so a view can be shared, reloaded and gone back to.

export const FILTERS = ['search', 'namespace', 'app', 'rule', 'status', 'origin', 'standing'] as const;
export type Filter = (typeof FILTERS)[number];

export type TableName = 'findings' | 'secrets';

/** `secret` opens one Secret. A table's order is a column's title, with a minus before it for descending. */
export type View = Readonly<Partial<Record<Filter | 'secret' | `${TableName}Order` | `${TableName}Page`, string>>>;

export const currentView = (): View => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function addressOf(view: View): string {
  return `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value)).toString()}`;
}

/** Other rows start at their first page. */
export const narrowed = (view: View, change: View): View => ({
  ...view,
  ...change,
  findingsPage: '',
  secretsPage: '',
  secret: '',
});

export function go(view: View): void {
  location.hash = addressOf(view);
}

/** Without a step in the browser's history, as for each letter of a search. */
export function replaceView(view: View): void {
  location.replace(addressOf(view));
}
