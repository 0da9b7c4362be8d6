import { createHash } from 'node:crypto';
import { XMLParser } from 'fast-xml-parser';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ESO, externalSecret } from '../harness/audit.ts';
import { lacksBrowser, openPage, startBrowser } from '../harness/browser.ts';
import { startControlPlane } from '../harness/control-plane.ts';
import { following, mounted, rbac, readingEnv } from '../harness/following.ts';
import { WRITERS } from '../harness/kubectl.ts';
import { CANARY, objectOf, secret, tracking, workload } from '../harness/manifests.ts';
import { must, scratchFile } from '../harness/processes.ts';
import { onCluster } from '../harness/suite.ts';

const LONG = `a-${'very-long-'.repeat(22)}name`;
const REFLECTS = 'reflector.v1.k8s.emberstack.com/reflects';
const CHART_LABELS = { 'helm.sh/chart': 'app-1.0.0' };

onCluster("an audit's reports", () => {
  let cluster, tools, browser;
  const policy = scratchFile({
    requirements: [{ namespaces: ['pay'], origins: ['external-secret'] }],
    allowlist: [{ rules: ['gitops-string-data'], names: ['known'], reason: 'Migration' }],
    exceptions: { delegated: { namespaces: ['shop'], rules: ['gitops-string-data'] } },
  });
  const run = async (command, format, kubeconfig, ...flags) =>
    (await tools.ask([command, `--format=${format}`, '--policy', policy, ...flags], kubeconfig)).stdout;
  const ofShop = (name, more) => ({
    name,
    annotations: { 'argocd.argoproj.io/tracking-id': `store:apps/Deployment:shop/${name}` },
    ...more,
  });
  const fromGit = (name, fields) => secret('shop', name, { annotations: tracking('shop', name, 'store'), ...fields });

  beforeAll(async () => {
    cluster = await startControlPlane();
    tools = following(cluster);
    await Promise.all([
      cluster.define('ExternalSecret', 'external-secrets.io'),
      cluster.define('Report', 'openreports.io', ['v1alpha1']),
      cluster.define('ClusterReport', 'openreports.io', ['v1alpha1'], 'Cluster'),
    ]);
    for (const name of ['shop', 'pay']) await tools.namespace(name);
    const settings = Object.fromEntries(['a', 'b', 'c', 'd', 'e', 'f'].map((name) => [`${name}_host`, 'db']));
    for (const manifest of [
      fromGit('db', { stringData: { ...settings, password: CANARY } }),
      fromGit('known', { stringData: { password: CANARY } }),
      fromGit('chart', { labels: CHART_LABELS, data: { password: CANARY, 'smtp-password': '' } }),
      fromGit('needed', { labels: CHART_LABELS, data: { token: CANARY, password: '' } }),
      fromGit('forgotten', { labels: CHART_LABELS, data: { user: 'a', password: '' } }),
      fromGit('partly', { labels: CHART_LABELS, data: { user: 'a', password: '' } }),
      fromGit('unset', { labels: CHART_LABELS, data: { 'client-secret': 'XXXXXXXX' } }),
      fromGit('spare', { labels: CHART_LABELS, data: { password: '' } }),
    ])
      await must(cluster.apply(WRITERS.argo, manifest));
    await tools.apply(ESO, 'pay', 'db');
    const bySubPath = (name, secretName, checksum = 'checksum/secret', sum = 'a') => {
      const deployment = workload('Deployment', mounted(secretName, { subPath: 'password' }), ofShop(name));
      deployment.spec.template.metadata = {
        ...deployment.spec.template.metadata,
        annotations: { [checksum]: sum },
      };
      return deployment;
    };
    const reading = (name, labels) => [
      rbac('ClusterRole', undefined, name, {
        rules: [
          { apiGroups: [''], resources: ['secrets'], verbs: ['list'] },
          { apiGroups: ['example.com'], resources: ['widgets'], verbs: ['*'] },
        ],
      }),
      rbac('ClusterRoleBinding', undefined, name, {
        metadata: { labels },
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name },
        subjects: [{ kind: 'ServiceAccount', namespace: 'shop', name }],
      }),
    ];
    const ofChart = (name, verbs) => [
      rbac('Role', 'shop', name, { rules: [{ apiGroups: [''], resources: ['secrets'], verbs }] }),
      rbac('RoleBinding', 'shop', name, {
        metadata: { labels: CHART_LABELS },
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name },
        subjects: [{ kind: 'ServiceAccount', namespace: 'shop', name }],
      }),
    ];
    await cluster.put(
      { ...externalSecret(), metadata: { namespace: 'pay', name: 'db' } },
      secret('shop', 'copy', { annotations: { [REFLECTS]: 'pay/db' } }),
      secret('pay', LONG, { data: { password: CANARY } }),
      workload('Deployment', readingEnv('db'), { namespace: 'pay', name: 'api' }),
      ...['web', 'worker'].map((name) => workload('Deployment', readingEnv('gone'), ofShop(name))),
      workload('Deployment', readingEnv('needed'), ofShop('needing')),
      workload('Deployment', readingEnv('forgotten'), ofShop('forgetting')),
      objectOf('v1', 'ConfigMap', 'shop', 'peers', { data: { 'peers.conf': `password=${CANARY}\n`.repeat(3) } }),
      workload('Deployment', readingEnv('partly', 'user'), ofShop('part')),
      ...ofChart('spawner', ['get', 'create']),
      ...ofChart('viewer', ['get']),
      ...ofChart('jenkins', ['get', 'create']),
      bySubPath('scripted', 'chart', 'checksum/scripts'),
      bySubPath('own', 'chart'),
      bySubPath('looked-up', 'chart', 'checksum/secret', createHash('sha256').update('null').digest('hex')),
      bySubPath('other', 'copy'),
      ...reading('widgets', CHART_LABELS),
      ...reading('pipeline'),
      ...reading('widget-exporter', CHART_LABELS),
      ...reading('runner', CHART_LABELS),
    );
  });
  afterAll(() => Promise.all([browser?.close(), cluster?.stop()]));

  test('the text names a missing Secret once, credentials first, and folds what calls for no action', async () => {
    const [shown, counted] = (await run('audit', 'text')).split('Expected, and listed');
    expect(shown.match(/.*\[secret-missing\].*/g)).toEqual([
      '  warn [secret-missing] Secret shop/gone: it does not exist, and these cannot start or serve without it: Deployment web, Deployment worker.',
    ]);
    expect(shown).toContain('shop/unset');
    expect(shown).toContain('sets keys "password", "a_host"');
    const objectsOf = (rule) =>
      [...shown.matchAll(new RegExp(`\\[${rule}\\] ([^:]+)`, 'g'))].map(([, object]) => object);
    expect(['secret-sub-path', 'malformed-value', 'secret-read-access'].flatMap(objectsOf)).toEqual([
      'Deployment shop/looked-up',
      'Deployment shop/other',
      'Deployment shop/scripted',
      'Secret shop/forgotten',
      'Secret shop/needed',
      'Role shop/jenkins',
      'Role shop/viewer',
      'ClusterRole pipeline',
      'ClusterRole runner',
      'ClusterRole widget-exporter',
    ]);
    expect(counted).toMatch(/1 +subPath mounts/);
    expect(counted).toMatch(/1 +empty passwords in a Secret that a chart/);
    expect(counted).toMatch(/2 +empty passwords to which no reference/);
    expect(shown.match(/ConfigMap shop\/peers.*/g)).toEqual([expect.stringMatching(/\(3 times\)$/)]);
    const readers = await run('explain', 'text', undefined, 'shop/db');
    expect(readers).toMatch(/shop\/pipeline[^]*1 operator that can read every Secret/);
    expect(readers).not.toContain('shop/widgets');
  });

  describe.skipIf(lacksBrowser)('in a browser', () => {
    let html;
    beforeAll(async () => {
      [browser, html] = await Promise.all([startBrowser(), run('audit', 'html')]);
    });
    const totalsOf = async (page) => (await page.texts('.totals b')).map(Number);

    test('every format gives the same counts', async () => {
      const { findings, allowlisted, summary } = JSON.parse(await run('audit', 'json', undefined, '--write-reports'));
      const having = (triage) => findings.filter((finding) => finding.triage === triage).length;
      const [total, denied] = [findings.length, summary.deny];
      expect([summary.refused, having('needs action'), having('expected'), allowlisted.length]).not.toContain(0);

      const page = await openPage(browser, html);
      expect(await totalsOf(page)).toEqual([
        summary.refused,
        having('needs action'),
        having('expected'),
        allowlisted.length,
      ]);
      expect(await page.texts('h1')).toEqual([
        `Enforcing would refuse ${summary.refused} Secrets, and ${having('needs action')} other findings need action.`,
      ]);

      const text = await run('audit', 'text');
      expect(text).toContain(`Enforcing would refuse ${summary.refused} Secrets\n`);
      expect(text).toContain(`${total} findings (${denied} deny, ${summary.warn} warn, ${summary.record} record)`);
      expect([...text.matchAll(/^ +(\d+) {2}\w/gm)].reduce((sum, [, amount]) => sum + Number(amount), 0)).toBe(
        having('expected'),
      );

      const { results } = JSON.parse(await run('audit', 'sarif')).runs[0];
      expect([results.length, results.filter(({ level }) => level === 'error').length]).toEqual([total, denied]);
      const { testsuites } = new XMLParser({
        ignoreAttributes: false,
        attributeNamePrefix: '',
        parseAttributeValue: true,
      }).parse(await run('audit', 'junit'));
      expect(testsuites).toMatchObject({ tests: total, failures: denied });
      expect((await run('audit', 'github')).match(/^::error /gm)).toHaveLength(denied);
      const { items } = JSON.parse((await cluster.kubectl(['get', 'reports,clusterreports', '-A', '-o=json'])).stdout);
      const sumOf = (grade) => items.reduce((sum, report) => sum + report.summary[grade], 0);
      expect(['fail', 'warn', 'skip'].map(sumOf)).toEqual([denied, total - denied, allowlisted.length]);

      const inventory = JSON.parse(await run('inventory', 'json'));
      const overview = await openPage(browser, await run('inventory', 'html'));
      expect(await totalsOf(overview)).toEqual(
        ['not met', 'not proved', 'met'].map((one) => inventory.requirements[one]),
      );
      expect((await overview.texts('#by-origin b')).map(Number)).toEqual(Object.values(inventory.totals));
      expect(await overview.texts('h1')).toEqual([
        expect.stringContaining('Requirements are met by 1 of the 2 Secrets'),
      ]);
      expect((await run('inventory', 'csv')).trim().split('\n')).toHaveLength(inventory.secrets.length + 1);
    });

    test('a narrowed view has its own totals and address, and outlasts a reload and Back', async () => {
      const page = await openPage(browser, html);
      const whole = await totalsOf(page);
      await page.selectOption('#namespace', 'pay');
      await expect.poll(async () => (await totalsOf(page))[0]).toBe(1);
      await page.reload();
      expect([await page.inputValue('#namespace'), await page.texts('#by-origin figcaption')]).toEqual([
        'pay',
        ['2 Secrets, by origin'],
      ]);
      await page.goBack();
      await expect.poll(() => totalsOf(page)).toEqual(whole);
      expect(await page.inputValue('#namespace')).toBe('');
      await page.selectOption('#app', 'store');
      await expect
        .poll(async () => (await page.texts('#findings [data-label=Object]')).join())
        .toMatch(/^(?![^]*pay\/)[^]*Deployment shop\/other/);
    });

    test('a missing Secret has one row, for the objects that are in view', async () => {
      const page = await openPage(browser, html);
      await page.selectOption('#rule', 'secret-missing');
      await expect
        .poll(() => page.texts('#findings .cause'))
        .toEqual([expect.stringContaining('shop/web, Deployment shop/worker')]);
      await page.fill('#search', 'shop/web');
      await expect.poll(() => totalsOf(page)).toEqual([0, 1, 0, 0]);
    });

    test('leads from a total to its Secrets, and from a Secret to its way and its findings', async () => {
      const page = await openPage(browser, html);
      await page.getByRole('link', { name: 'is allowlisted' }).click();
      await expect.poll(() => page.texts('#secrets [data-label=Secret]')).toEqual(['shop/known']);
      await page.getByRole('link', { name: 'Show everything' }).click();
      await page.locator('#by-origin').getByRole('link', { name: 'external-secret' }).click();
      await page.locator('#secrets').getByRole('link', { name: 'pay/db' }).click();
      await expect
        .poll(() => page.locator('.way').innerText())
        .toMatch(/ClusterSecretStore vault[^]*ExternalSecret db[^]*password[^]*shop\/copy[^]*Deployment api/);
      expect(await page.texts('#findings [data-label=Rule]')).toContain('secret-env');
      expect(page.troubles).toEqual([]);
    });

    test.each([
      [{ colorScheme: 'light', viewport: { width: 1280, height: 800 } }],
      [{ colorScheme: 'dark', viewport: { width: 390, height: 800 } }],
    ])('with %j it passes axe, and nothing is off the screen', async (options) => {
      const page = await openPage(browser, html, options);
      for (const address of ['', 'secret=pay%2Fdb', `secret=pay%2F${LONG}`]) {
        await page.goto(`${page.url().split('#')[0]}#${address}`);
        await page.reload();
        expect(await page.violations()).toEqual([]);
        expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(options.viewport.width);
      }
    });

    test('an audit that may not list Secrets says so, and shows no zero', async () => {
      const page = await openPage(
        browser,
        await run('audit', 'html', await cluster.kubeconfigOf('pay', 'default'), '-n', 'pay'),
      );
      expect(await page.locator('header').innerText()).toMatch(
        /Incomplete: the Secrets could not be read[^]*test \(127[^]*namespace pay[^]*the policy/,
      );
      expect(await page.texts('.totals b')).toEqual(Array(4).fill('unknown'));
    });
  });
});
