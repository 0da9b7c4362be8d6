import type { JSX } from 'preact';
import type { PageSecret, PageStatus } from './page-data.ts';
import { addressOf, type View } from './view.ts';

export type Tone = 'bad' | 'doubtful' | 'good' | 'plain';

export const TONES: Record<PageStatus | NonNullable<PageSecret['standing']>, Tone> = {
  refused: 'bad',
  'needs action': 'doubtful',
  expected: 'plain',
  allowlisted: 'plain',
  'not met': 'bad',
  'not proved': 'doubtful',
  met: 'good',
};

export function Tag({ word }: { readonly word: keyof typeof TONES }): JSX.Element {
  return <span class={`tag ${TONES[word]}`}>{word}</span>;
}

export function SecretLink({
  id,
  view,
  text = id,
}: {
  readonly id: string;
  readonly view: View;
  readonly text?: string;
}): JSX.Element {
  return <a href={addressOf({ ...view, secret: id })}>{text}</a>;
}

export function Expiry({
  expiry: { day, state },
}: {
  readonly expiry: NonNullable<PageSecret['expiry']>;
}): JSX.Element {
  if (state === 'later') return <time>{day}</time>;
  return (
    <>
      <time>{day}</time> <span class={`tag ${state === 'expired' ? 'bad' : 'doubtful'}`}>{state}</span>
    </>
  );
}

export function numberOfUsers({ users }: PageSecret): string {
  const possible = users.filter(({ isSure }) => !isSure).length;
  return possible === 0 ? String(users.length) : `${users.length - possible} (+${possible} possible)`;
}
