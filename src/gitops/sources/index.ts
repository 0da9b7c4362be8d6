import { argocd } from './argocd.ts';
import { configSync } from './config-sync.ts';
import { fleet } from './fleet.ts';
import { fluxHelm } from './flux-helm.ts';
import { flux } from './flux.ts';
import type { BuiltInSource } from './source.ts';

export const BUILT_IN_SOURCES: readonly BuiltInSource[] = [argocd, flux, fluxHelm, fleet, configSync];

export function builtInSource(name: string | undefined): BuiltInSource | undefined {
  return BUILT_IN_SOURCES.find((source) => source.name === name);
}
