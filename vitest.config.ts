import { defineConfig } from 'vitest/config';

// Limits on time only keep a hung test from blocking the run: no test asserts on speed.
const shared = {
  setupFiles: 'test/harness/clean-up.ts',
  // The suite is short of processor time, not of memory, and no test cuts the power.
  env: { GOGC: '400', GOMEMLIMIT: '2GiB', ETCD_UNSAFE_NO_FSYNC: 'true' },
  testTimeout: 120_000,
  hookTimeout: 180_000,
  expect: { poll: { timeout: 60_000, interval: 100 } },
};

/** These replace a module or the clock, and so need a process of their own. */
const WITH_MOCKS = ['test/logging/canary.test.ts', 'test/webhook/spare-memory.test.ts'];

export default defineConfig({
  test: {
    maxWorkers: 3,
    projects: [
      {
        test: {
          ...shared,
          name: 'kind',
          include: ['test/kind/*.test.ts'],
          globalSetup: 'test/kind/global-setup.ts',
          fileParallelism: false,
          testTimeout: 900_000,
          hookTimeout: 900_000,
          expect: { poll: { timeout: 300_000, interval: 1000 } },
        },
      },
      {
        test: {
          ...shared,
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: ['test/cluster', 'test/kind', ...WITH_MOCKS],
          // Loading the source anew for each file would take longer than most of them run.
          isolate: false,
        },
      },
      { test: { ...shared, name: 'mocked', include: WITH_MOCKS } },
      {
        test: {
          ...shared,
          name: 'cluster',
          include: ['test/cluster/*.test.ts'],
          globalSetup: 'test/harness/global-setup.ts',
        },
      },
    ],
  },
});
