import type { JSX } from 'preact';
import { SecretLink, Tag } from './cells.tsx';
import { type PageFinding, STATUSES } from './page-data.ts';
import { type Column, Table } from './table.tsx';
import type { View } from './view.ts';

function Advice({ finding: { cause, fix, command, excuse } }: { readonly finding: PageFinding }): JSX.Element {
  return (
    <>
      <p class="cause">{cause}</p>
      {excuse && <p class="soft">{excuse}</p>}
      {fix && (
        <p>
          <b>Fix:</b> {fix}
        </p>
      )}
      {command && <code>{command}</code>}
    </>
  );
}

function Subject({
  finding: { object, secrets },
  view,
}: {
  readonly finding: PageFinding;
  readonly view: View;
}): JSX.Element {
  const [only] = secrets;
  if (only !== undefined && object === `Secret ${only}`) return <SecretLink id={only} view={view} text={object} />;
  return (
    <>
      {object}
      {secrets.map((id) => (
        <div class="soft">
          Secret <SecretLink id={id} view={view} />
        </div>
      ))}
    </>
  );
}

export function Findings(props: {
  readonly rows: readonly PageFinding[];
  readonly view: View;
  readonly isPrinting: boolean;
}): JSX.Element {
  const { view } = props;
  const columns: Column<PageFinding>[] = [
    { title: 'Status', value: ({ status }) => STATUSES.indexOf(status), cell: ({ status }) => <Tag word={status} /> },
    { title: 'Rule', value: ({ rule }) => rule },
    {
      title: 'Object',
      value: ({ namespace, object }) => `${namespace} ${object}`,
      cell: (finding) => <Subject finding={finding} view={view} />,
    },
    { title: 'App', value: ({ apps }) => apps.join(', ') },
    { title: 'Finding', value: ({ cause }) => cause, cell: (finding) => <Advice finding={finding} /> },
  ];
  return <Table name="findings" title="Findings" columns={columns} {...props} />;
}
