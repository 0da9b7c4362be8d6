import { dirname } from 'node:path';
import { policyFor } from '../check/find-policy.ts';
import type { Scope } from '../check/subjects.ts';

type ScopeFlags = Partial<Readonly<Record<'policy' | 'namespace' | 'source' | 'app', string>>>;

export function scopeOfCheck(paths: readonly string[], { policy: file, namespace, source, app }: ScopeFlags): Scope {
  const policy = policyFor(paths, file);
  const policyFolder = policy.origin.source === 'file' ? dirname(policy.origin.file) : undefined;
  return { policy, policyFolder, namespace, actor: { source, app }, now: Date.now() };
}
