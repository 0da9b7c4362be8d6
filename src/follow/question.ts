import type { KindAndName, ObjectName } from '../kinds/metadata.ts';
import type { SecretSurvey } from '../survey/survey.ts';
import { qualifiedName } from '../text/words.ts';

/** An object that the caller vouches for. */
export interface Assumption extends KindAndName {
  readonly namespace?: string;
}

/** What `rotation` is asked. */
export interface RotationQuestion {
  readonly secret: ObjectName;
  /** The moment of the change at the provider. */
  readonly since?: number;
  /** The keys that were rotated. Without them, any may have been. */
  readonly keys?: readonly string[];
  readonly assumptions: readonly Assumption[];
  readonly oldValue?: Buffer;
  readonly volumeDelay?: number;
  /** For the commands in the answer. */
  readonly contextFlag?: string;
}

export function isAssumed({ assumptions }: RotationQuestion, kind: string, { namespace, name }: ObjectName): boolean {
  return assumptions.some(
    (one) =>
      one.kind.toLowerCase() === kind.toLowerCase() && one.name === name && (one.namespace ?? namespace) === namespace,
  );
}

/** A Secret that holds the value in question, or should. */
export interface Holder {
  readonly survey: SecretSurvey;
  /** The keys under which it does, if that is known. */
  readonly keys?: readonly string[];
}

export const isAskedAbout = ({ secret }: RotationQuestion, other: ObjectName): boolean =>
  qualifiedName(other) === qualifiedName(secret);
