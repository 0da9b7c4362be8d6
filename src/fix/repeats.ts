import type { Secret } from '../kinds/secret.ts';
import { isCredential, credentialsOfKey } from '../values/credential.ts';
import { bytesOfText } from '../values/disguises.ts';
import { ValueFinder } from '../values/value-finder.ts';

/** A shorter value is in too many comments by chance. */
const MIN_MENTIONED_LENGTH = 3;

/** Finds the credentials of some Secrets in what would stay readable. */
export class Repeats {
  readonly #texts: readonly string[];
  readonly #finder: ValueFinder;

  constructor(secrets: readonly Secret[]) {
    const values = secrets.flatMap(({ data }) =>
      [...data].map(([key, value]) => ({ key, bytes: Buffer.from(value, 'base64') })),
    );
    const credentials = values
      .filter(({ key, bytes }) => isCredential(key, bytes))
      .flatMap(({ key, bytes }) => [bytes, ...credentialsOfKey(key, bytes).map(({ text }) => Buffer.from(text))]);
    this.#texts = credentials.map((bytes) => bytes.toString().trim());
    this.#finder = new ValueFinder(credentials.map((bytes) => ({ id: '', bytes })));
  }

  /** A short value counts only if it is all of the text. */
  inText(text: string): boolean {
    return this.#finder.find(bytesOfText(text.replace(/^\s*#/, '')), true).size > 0;
  }

  /** In the values of an object, however deep. */
  inValues(value: unknown): boolean {
    if (typeof value === 'string') return this.inText(value);
    return typeof value === 'object' && value !== null && Object.values(value).some((inner) => this.inValues(inner));
  }

  /** Right beside a value, a short one is no chance either: `# echo -n "hunter2" | base64` */
  inOwnComment(comment: string): boolean {
    const words = new Set(comment.split(/[\s"'`#:=]+/));
    return this.inText(comment) || this.#texts.some((text) => text.length >= MIN_MENTIONED_LENGTH && words.has(text));
  }
}
