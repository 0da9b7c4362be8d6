import type { JSX } from 'preact';
import { groupBy } from '../../../text/groups.ts';
import { count } from '../../../text/words.ts';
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

/** A missing Secret has a finding for each object that needs it, and one row for all that are in view. */
function merged(findings: readonly PageFinding[]): PageFinding[] {
  const idOf = (finding: PageFinding): unknown =>
    finding.absent ? [finding.absent, finding.status, finding.excuse].join() : finding;
  return [...groupBy(findings, idOf).values()].flatMap((same) => {
    const [first] = same;
    if (!first?.absent) return same;
    return {
      ...first,
      object: `Secret ${first.absent}`,
      apps: [...new Set(same.flatMap(({ apps }) => apps))],
      cause: `it does not exist, and these cannot start or serve without it: ${same.map(({ object }) => object).join(', ')}.`,
    };
  });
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
  return (
    <Table
      name="findings"
      title={props.rows.length > 0 ? count(props.rows.length, 'finding') : 'Findings'}
      columns={columns}
      {...props}
      rows={merged(props.rows)}
    />
  );
}
