import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { CRON_JOB } from '../../src/kinds/cron-job.ts';
import { DEPLOYMENT } from '../../src/kinds/deployment.ts';
import { SECRET, secretSchema } from '../../src/kinds/secret.ts';
import { htmlReport } from '../../src/report/html/page.ts';
import { RULES } from '../../src/rules/index.ts';
import { Scan } from '../../src/scan/scan.ts';
import { listedSubject } from '../../src/survey/listed-object.ts';
import { DAY } from '../../src/text/time.ts';
import { lacksBrowser, openPage, startBrowser } from '../harness/browser.ts';
import { secret, workload } from '../harness/manifests.ts';
import { ROOT } from '../harness/programs.ts';
import { NOW, policyOf } from '../harness/reviews.ts';

const HOSTILE = '</script><img src=x onerror="document.title=1">';

/** A page of a survey that `fill` has made up. */
function pageOf(fill, command = 'inventory') {
  const policy = policyOf();
  const scan = new Scan('audit', policy);
  const note = (manifest, context) => scan.inventory.noteSecret(secretSchema.parse(manifest), context);
  scan.inventory.markComplete(SECRET);
  const unread = [];
  fill(note, scan, unread);
  const survey = { report: scan.finish(), inventory: scan.inventory, unread, target: { policy, now: NOW } };
  return htmlReport(survey, { command, cluster: HOSTILE, folder: join(ROOT, 'dist') });
}

describe.skipIf(lacksBrowser)('the HTML report', () => {
  let browser;
  beforeAll(async () => {
    browser = await startBrowser();
  });
  afterAll(() => browser?.close());

  test('sorts, searches and pages 20,000 Secrets by keyboard, and prints all that is chosen', async () => {
    const expiries = { 7: NOW + 90 * DAY, 8: NOW - DAY };
    const page = await openPage(
      browser,
      pageOf((note) => {
        for (let index = 0; index < 20_000; index++)
          note(secret(`team-${index % 100}`, `s-${index}`), { expiresAt: expiries[index] });
      }),
    );
    const status = () => page.locator('#secrets [role=status]').innerText();
    const names = () => page.texts('#secrets [data-label=Secret]');
    const press = (name) => page.getByRole('button', { name, exact: true }).press('Enter');
    expect(await status()).toBe('Rows 1 to 50 of 20000');
    expect((await page.texts('#namespace option')).slice(1, 5)).toEqual(['team-0', 'team-1', 'team-2', 'team-3']);

    await press('Expires');
    await expect
      .poll(async () => (await page.texts('#secrets [data-label=Expires]')).slice(0, 3))
      .toEqual(['2027-01-14 expired', '2027-04-15', '']);
    await press('Expires');
    await expect.poll(async () => (await names()).slice(0, 2)).toEqual(['team-7/s-7', 'team-8/s-8']);
    await press('Next');
    await expect.poll(status).toBe('Rows 51 to 100 of 20000');

    for (const words of ['team-34/s-12334', 's-12334 team-34']) {
      await page.fill('#search', '');
      await page.locator('#search').pressSequentially(words);
      await expect.poll(names).toEqual(['team-34/s-12334']);
    }
    await page.getByRole('link', { name: 'Show everything' }).press('Enter');
    await page.selectOption('#namespace', 'team-3');
    await expect.poll(status).toBe('Rows 1 to 50 of 200');
    await page.evaluate(
      `addEventListener('beforeprint', () => (window.printed = document.querySelectorAll('tbody tr').length))`,
    );
    await page.pdf();
    expect([await page.evaluate('window.printed'), page.troubles]).toEqual([200, []]);
  });

  test('keeps names text, and drops no rule and no user', async () => {
    const page = await openPage(
      browser,
      pageOf((note, scan) => {
        note(secret('shop', 'db', { metadata: { managedFields: [{ manager: '<img src=x>' }] } }));
        const spec = { containers: [{ name: 'app', envFrom: [{ secretRef: { name: 'db' } }] }] };
        for (let index = 0; index < 60; index++)
          scan.add(listedSubject(workload('Deployment', spec, { name: `web-${index}` }), DEPLOYMENT, NOW), []);
        const finding = {
          action: 'warn',
          kind: 'Secret',
          namespace: 'shop',
          name: 'db',
          secrets: ['db'],
          cause: HOSTILE,
          fix: HOSTILE,
        };
        scan.addPart(RULES.slice(0, 12).map(({ id }) => ({ ...finding, rule: id })));
        scan.report.notes.push(HOSTILE);
      }, 'audit'),
    );
    expect(await page.locator('#by-rule a').count()).toBe(12);
    await page.locator('#secrets').getByRole('link', { name: 'shop/db' }).click();
    await expect.poll(() => page.locator('.way').getByText('Deployment web-').count()).toBe(60);
    expect(await page.locator('main').innerText()).toContain(HOSTILE);
    expect([await page.locator('img').count(), page.troubles]).toEqual([0, []]);
  });

  test('a kind that may not be listed keeps the verdict from being a yes', () => {
    const page = pageOf((note, _, unread) => {
      note(secret('shop', 'db'));
      unread.push({ resource: 'cronjobs', judgedKind: CRON_JOB });
    }, 'audit');
    expect(page).toContain('<h1 class="doubtful">Incomplete: not everything could be read.');
  });

  test('Back returns to the place in the list', async () => {
    const page = await openPage(
      browser,
      pageOf((note) => {
        for (let index = 0; index < 50; index++) note(secret('shop', `s-${index}`));
      }),
    );
    await page.getByRole('link', { name: 'shop/s-49' }).click();
    await page.getByRole('link', { name: 'Back to the list' }).click();
    await expect.poll(() => page.evaluate('scrollY')).toBeGreaterThan(500);
  });

  test('an empty audit has no colours of alarm', async () => {
    const page = await openPage(
      browser,
      pageOf(() => {}, 'audit'),
    );
    expect([await page.texts('h1'), await page.locator('.bad, .doubtful').count()]).toEqual([
      ['There is no Secret here.'],
      0,
    ]);
  });
});
