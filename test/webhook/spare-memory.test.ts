import { afterEach, expect, test, vi } from 'vitest';
import { releaseSpareMemory } from '../../src/webhook/spare-memory.ts';

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
  vi.restoreAllMocks();
});

test('memory is collected only between requests, and only if it has grown', () => {
  vi.useFakeTimers();
  const gc = vi.fn();
  vi.stubGlobal('gc', gc);
  const rss = vi.spyOn(process.memoryUsage, 'rss').mockReturnValue(80e6);
  const onRequest = releaseSpareMemory();
  for (let second = 0; second < 60; second++) {
    onRequest();
    vi.advanceTimersByTime(1000);
  }
  expect(gc).toHaveBeenCalledTimes(0);
  vi.advanceTimersByTime(600_000);
  expect(gc).toHaveBeenCalledTimes(1);
  rss.mockReturnValue(90e6);
  vi.advanceTimersByTime(600_000);
  expect(gc).toHaveBeenCalledTimes(2);
});
