import { type Answer, AnswerTooLarge } from './exchange.ts';

const FIRST_ITEMS = 100;
const MAX_ITEMS = 500;
const TARGET_BYTES = 2 * 1024 * 1024;
/** From one page to the next, the number of items grows by at most this factor. */
const MAX_GROWTH = 2;
/** After a page that was too large, it is divided by this. */
const SHRINKAGE = 8;

/** A page is asked for in items, and a Secret may be 100 bytes or 1 MiB. This keeps the pages near a size in bytes. */
export class PageSize {
  #limit = FIRST_ITEMS;

  async fetch(page: (limit: number) => Promise<Answer>): Promise<Answer> {
    for (;;) {
      try {
        const answer = await page(this.#limit);
        const growth = Math.min(MAX_GROWTH, TARGET_BYTES / answer.bytes);
        this.#limit = Math.min(MAX_ITEMS, Math.ceil(this.#limit * growth));
        return answer;
      } catch (error) {
        if (!(error instanceof AnswerTooLarge) || this.#limit === 1) throw error;
        this.#limit = Math.ceil(this.#limit / SHRINKAGE);
      }
    }
  }
}
