import { type Answer, AnswerTooLarge } from './exchange.ts';

const MAX_ITEMS = 500;
const TARGET_BYTES = 2 * 1024 * 1024;

/** A page is asked for in items, and a Secret may be 100 bytes or 1 MiB. This keeps the pages near a size in bytes. */
export class PageSize {
  #limit = 100;

  async fetch(page: (limit: number) => Promise<Answer>): Promise<Answer> {
    for (;;) {
      try {
        const answer = await page(this.#limit);
        this.#limit = Math.ceil(Math.min(MAX_ITEMS, this.#limit * Math.min(2, TARGET_BYTES / answer.bytes)));
        return answer;
      } catch (error) {
        if (!(error instanceof AnswerTooLarge) || this.#limit === 1) throw error;
        this.#limit = Math.ceil(this.#limit / 8);
      }
    }
  }
}
