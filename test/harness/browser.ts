import { existsSync } from 'node:fs';
import { join } from 'node:path';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { scratchFile } from './processes.ts';

const executablePath = process.env.PATH.split(':')
  .map((folder) => join(folder, 'chromium'))
  .find(existsSync);

/** Under CI a missing browser is a failure. */
export const lacksBrowser = !executablePath && !process.env.CI;

export const startBrowser = () =>
  chromium.launch({ executablePath, args: ['--disable-background-networking', '--disable-component-update'] });

/** Opens a page. `troubles` gathers its errors, and whatever it tries to load. */
export async function openPage(browser, html, options = {}) {
  const page = await browser.newPage(options);
  const troubles = [];
  page
    .on('pageerror', (error) => troubles.push(error))
    .on('console', (message) => message.type() === 'error' && troubles.push(message.text()))
    .on('request', (request) => request.url().startsWith('file:') || troubles.push(request.url()));
  await page.goto(`file://${scratchFile(html, 'report.html')}`);
  return Object.assign(page, {
    troubles,
    texts: (selector) => page.locator(selector).allInnerTexts(),
    async violations() {
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate('axe.run()');
      return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
    },
  });
}
