import type { AdmissionRequest } from '../admission/review.ts';
import { causeOf } from '../text/problem.ts';
import { clip } from '../text/words.ts';
import { showField, showKey, showName } from '../values/names.ts';
import { framesOf } from './frames.ts';

const MAX_KEYS = 50;

/** The only kind of object that the logger takes. Nothing outside this file can make one. */
class Redacted {
  readonly #fields: object;

  constructor(fields: object) {
    this.#fields = fields;
  }

  toJSON(): object {
    return this.#fields;
  }
}
export type { Redacted };

function firstKeys(map: ReadonlyMap<string, unknown>): string[] {
  const keys: string[] = [];
  for (const key of map.keys()) if (keys.push(showKey(key)) === MAX_KEYS) break;
  return keys;
}

/** Keeps who wrote what, and the names of the keys. A field that is not listed here reaches no log. */
export function redactRequest(request: AdmissionRequest): Redacted {
  const secret = request.secret ?? request.old;
  return new Redacted({
    uid: clip(request.uid),
    operation: request.operation,
    dryRun: request.dryRun,
    user: clip(request.user),
    fieldManager: clip(request.fieldManager),
    namespace: request.oldNamespace && showName(request.oldNamespace.name),
    secret: secret && {
      namespace: showName(secret.metadata.namespace),
      name: showName(secret.metadata.name || secret.metadata.generateName),
      type: showField(secret.type),
      immutable: secret.immutable,
      keys: firstKeys(secret.data),
    },
  });
}

/** Keeps the kind of error and where it was thrown. Libraries' messages and properties quote their input. */
export function redactError(error: unknown): Redacted {
  return new Redacted({ cause: causeOf(error), at: error instanceof Error ? framesOf(error) : undefined });
}
