import type { JSX } from 'preact';
import { Expiry, numberOfUsers, SecretLink, Tag } from './cells.tsx';
import { type PageSecret, STANDINGS } from './page-data.ts';
import type { Model } from './selection.ts';
import { type Column, Table } from './table.tsx';
import type { View } from './view.ts';

const STANDING: Column<PageSecret> = {
  title: 'Requirements',
  value: ({ standing }) => standing && STANDINGS.indexOf(standing),
  cell: ({ standing, reason }) =>
    standing && (
      <>
        <Tag word={standing} />
        <p class="soft cause">{reason}</p>
      </>
    ),
};

export function Secrets({
  model,
  ...props
}: {
  readonly model: Model;
  readonly rows: readonly PageSecret[];
  readonly view: View;
  readonly isPrinting: boolean;
}): JSX.Element {
  const { view } = props;
  const columns: Column<PageSecret>[] = [
    { title: 'Secret', value: ({ id }) => id, cell: ({ id }) => <SecretLink id={id} view={view} /> },
    ...(model.secrets.some(({ standing }) => standing) ? [STANDING] : []),
    { title: 'Origin', value: ({ origin }) => origin },
    { title: 'App', value: ({ apps }) => apps.join(', ') },
    { title: 'Users', value: ({ users }) => users.length, cell: numberOfUsers },
    { title: 'Findings', value: (secret) => model.findingsOf(secret).length },
    { title: 'Changed', value: ({ changed }) => changed, cell: ({ changed }) => changed && <time>{changed}</time> },
    {
      title: 'Expires',
      value: ({ expiry }) => expiry?.day,
      cell: ({ expiry }) => expiry && <Expiry expiry={expiry} />,
    },
    { title: 'Protected', value: ({ protection }) => protection },
  ];
  return <Table name="secrets" title="Secrets" columns={columns} {...props} />;
}
