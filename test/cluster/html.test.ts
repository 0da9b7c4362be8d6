import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, test } from 'vitest';
import { htmlReport } from '../../src/report/html/page.ts';
import { Report } from '../../src/scan/report.ts';
import { startControlPlane } from '../harness/control-plane.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { CANARY, leaksIn, secret, tracking, workload } from '../harness/manifests.ts';
import { must, scratchFile } from '../harness/processes.ts';
import { secretgate } from '../harness/secretgate.ts';
import { onCluster } from '../harness/suite.ts';

const HOSTILE = '</script><img src=x onerror="document.title=1">';
const executablePath = process.env.PATH.split(':')
  .map((folder) => join(folder, 'chromium'))
  .find(existsSync);

onCluster('the HTML report', () => {
  // Under CI a missing browser is a failure.
  test.skipIf(!executablePath && !process.env.CI)(
    'works by keyboard, in the dark and with 20,000 Secrets, and keeps names text',
    async () => {
      const cluster = await startControlPlane();
      await cluster.prepare();
      await must(
        cluster.apply(
          WRITERS.argo,
          secret('default', 'db', { stringData: { password: CANARY }, annotations: tracking('default', 'db') }),
        ),
      );
      await cluster.put(
        workload(
          'Deployment',
          { containers: [{ name: 'app', image: 'app', envFrom: [{ secretRef: { name: 'db' } }] }] },
          { namespace: 'default' },
        ),
      );
      const { stdout } = await secretgate(['audit', '--format=html', '--kubeconfig', cluster.kubeconfig]).finally(() =>
        cluster.stop(),
      );
      expect(leaksIn(stdout)).toEqual([]);

      const browser = await chromium.launch({
        executablePath,
        args: ['--disable-background-networking', '--disable-component-update'],
      });
      try {
        const page = await browser.newPage({ colorScheme: 'dark' });
        const troubles = [];
        page
          .on('pageerror', (error) => troubles.push(error))
          .on('request', (request) => request.url().startsWith('file:') || troubles.push(request.url()));
        await page.goto(`file://${scratchFile(stdout, 'a.html')}`);
        await page.locator('summary').press('Enter');
        expect(await page.locator('.way').innerText()).toMatch(
          /Argo CD app shop[^]*password[^]*Deployment web: env in app/,
        );
        expect(await page.evaluate('getComputedStyle(document.body).backgroundColor')).toBe('rgb(18, 22, 29)');
        await page.selectOption('#rule', 'gitops-string-data');
        expect(await page.locator('#findings tbody tr').count()).toBe(1);

        const row = {
          type: 'Opaque',
          keys: [],
          users: [],
          possibleUsers: [],
          foundBy: null,
          origin: { type: 'controller', manager: HOSTILE },
        };
        const rows = Array.from({ length: 20_000 }, (_, index) => ({
          ...row,
          namespace: `ns-${index % 100}`,
          name: `s-${index}`,
        }));
        const report = Object.assign(new Report('audit', { source: 'file', file: 'policy.yaml' }), {
          notes: [HOSTILE],
        });
        await page.goto(`file://${scratchFile(htmlReport('inventory', report, rows), 'b.html')}`);
        const status = () => page.locator('#secrets [role=status]').innerText();
        expect(await status()).toBe('1 to 50 of 20000');
        const sort = page.getByRole('button', { name: 'Secret' });
        await sort.press('Enter');
        await sort.press('Enter');
        expect(await page.locator('summary').first().innerText()).toBe('s-19999');
        await page.locator('#search').pressSequentially('s-1234');
        expect(await status()).toBe('1 to 11 of 11');
        expect([await page.locator('img').count(), await page.locator('.way').first().textContent(), troubles]).toEqual(
          [0, expect.stringContaining(HOSTILE), []],
        );
      } finally {
        await browser.close();
      }
    },
  );
});
