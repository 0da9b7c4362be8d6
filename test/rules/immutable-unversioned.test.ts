import { expect, test } from 'vitest';
import { storedFinding } from '../harness/audit.ts';
import { secret } from '../harness/manifests.ts';
import { findingOf } from '../harness/reviews.ts';

const RULE = 'immutable-unversioned';
const frozen = (name, metadata) => secret('shop', name, { immutable: true, metadata });
const words = (text) => text.trim().split(/\s+/);

test.each(
  words(`db-v1 db.v12 db-v003 db-v1.4.2 db-v1-4-2 db-v2-rc1 db-1.4.2 db-ver-3 db-rev4 db-r12 db-2027 db-2027-q1 db-2027-01
    db-2027-01-15 db-20270115 db-20270115093000 db-2027-01-15t09-30-00z db-1799971200 db-1799971200123 db-4f9c2ab db-0a1b2c3d
    db-41972230 db-9f86d081884c7d659a2feaa0c55ad015 db-g7tm4hk2bc db-tmtkbbhcdf db-6d8f7w5xqz db-hk3m07tc1bd9 db-3f2b8c1e-7a4d-4e9b-a1c2-5d6e7f8a9b0c`),
)('%s is versioned', async (name) => {
  expect(await findingOf(RULE, { object: frozen(name) })).toBeUndefined();
});

test.each(
  words(`db db1 db-2 v2 v2-db mysql-8 pg-16 dev2 proxy-ipv6 minio-s3 signer-rsa4096 signer-rsa-2048 deploy-ed25519 hmac-sha512
    bucket-eu-west-2 registry-210987654321 node-10-0-4-17 cloudflare-r2 mssql-2022 okta-oauth2 db-accessed app-production wifi-8021x`),
)('%s is not', async (name) => {
  expect((await findingOf(RULE, { object: frozen(name) })).fix).toBe(
    `Version its name, e.g. "${name}-v1", or drop "immutable".`,
  );
});

test('fires only as a Secret becomes immutable', async () => {
  expect(await findingOf(RULE, { old: secret('shop', 'db'), object: frozen('db') })).toBeDefined();
  expect(await findingOf(RULE, { old: frozen('db'), object: frozen('db') })).toBeUndefined();
  expect(await findingOf(RULE, { object: secret('shop', 'db') })).toBeUndefined();
});

test('generateName counts only if it made the name', async () => {
  expect(await findingOf(RULE, { object: frozen('db-wxzqp', { generateName: 'db-' }) })).toBeUndefined();
  expect(await findingOf(RULE, { object: frozen('db', { generateName: 'db-' }) })).toBeDefined();
});

test('it names the owner in which the name has to change', async () => {
  const ownerReferences = [{ apiVersion: 'external-secrets.io/v1', kind: 'ExternalSecret', name: 'feed' }];
  const { fix } = await storedFinding(
    'immutable-unversioned',
    secret('a', 'db', { immutable: true, metadata: { ownerReferences } }),
  );
  expect(fix).toContain('in ExternalSecret feed');
});
