import type { ComponentChildren, JSX } from 'preact';
import { Expiry, numberOfUsers, SecretLink, Tag } from './cells.tsx';
import { Findings } from './findings.tsx';
import type { PageSecret, PageUser } from './page-data.ts';
import type { Model } from './selection.ts';
import { addressOf, type View } from './view.ts';

/** One step of the way. A step with nothing in it is left out. */
function Step({
  title,
  boxes,
}: {
  readonly title: string;
  readonly boxes: readonly ComponentChildren[];
}): JSX.Element | null {
  if (boxes.length === 0) return null;
  return (
    <li>
      <h4>{title}</h4>
      <ul>
        {boxes.map((box) => (
          <li>
            {box}
            <span class="rail" />
          </li>
        ))}
      </ul>
    </li>
  );
}

function userBox({ title, how, isSure }: PageUser): JSX.Element {
  return (
    <div class={isSure ? undefined : 'possible'}>
      {title}
      <div class="soft">{isSure ? how : `possibly: ${how}`}</div>
    </div>
  );
}

interface Props {
  readonly model: Model;
  readonly secret: PageSecret;
  readonly view: View;
}

/** From the store to the containers. */
function Way({ model, secret, view }: Props): JSX.Element {
  const { name, keys, stores, producers, sources, copies, users } = secret;
  const linked = (id: string): JSX.Element => {
    const other = model.secretsById.get(id);
    if (!other) return <>{id}</>;
    return (
      <>
        <SecretLink id={id} view={view} />
        <div class="soft">Its own users: {numberOfUsers(other)}</div>
      </>
    );
  };
  const itself = (
    <div class="itself">
      <b>{name}</b>
      <div class="soft">{keys.join(', ') || 'no keys'}</div>
    </div>
  );
  return (
    <ol class="way">
      <Step title="Store" boxes={stores} />
      {sources.length > 0 ? (
        <Step title="Copy of" boxes={sources.map(linked)} />
      ) : (
        <Step title="Written by" boxes={producers} />
      )}
      <Step title="Secret" boxes={[itself]} />
      <Step
        title={copies.length > 0 ? 'Copies and users' : 'Users'}
        boxes={
          copies.length + users.length > 0
            ? [...copies.map((id) => <>Copy {linked(id)}</>), ...users.map(userBox)]
            : ['None was found']
        }
      />
    </ol>
  );
}

export function SecretPage({ isPrinting, ...props }: Props & { readonly isPrinting: boolean }): JSX.Element {
  const { model, secret, view } = props;
  const { id, type, apps, changed, expiry, protection, standing, reason } = secret;
  const facts: [string, ComponentChildren][] = [
    ['Type', type],
    ['Apps', apps.join(', ')],
    ['Changed', changed ? `no later than ${changed}` : 'not recorded'],
    ['Expires', expiry && <Expiry expiry={expiry} />],
    ['Protected by', protection],
    [
      'Requirements',
      standing && (
        <>
          <Tag word={standing} /> {reason}
        </>
      ),
    ],
  ];
  return (
    <>
      <p>
        <a href={addressOf({ ...view, secret: '' })}>Back to the list</a>
      </p>
      <h2 id="opened" tabIndex={-1}>
        Secret {id}
      </h2>
      <dl>
        {facts
          .filter(([, value]) => value)
          .map(([term, value]) => (
            <>
              <dt>{term}</dt>
              <dd>{value}</dd>
            </>
          ))}
      </dl>
      <h3>Its way</h3>
      <Way {...props} />
      <Findings rows={model.findingsOf(secret)} view={view} isPrinting={isPrinting} />
    </>
  );
}
