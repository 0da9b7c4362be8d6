import { argocd } from '../gitops/sources/argocd.ts';
import { BUILT_IN_SOURCES } from '../gitops/sources/index.ts';
import type { Metadata } from '../kinds/metadata.ts';
import { showName, WITHHELD } from '../values/names.ts';

/** The GitOps app or Helm release that an object of any kind belongs to, if it says, and if that is safe to show. */
export function appOf(metadata: Metadata): string | undefined {
  const [tracked] = metadata.annotations.get(argocd.mark.key)?.split(':', 1) ?? [];
  const marked = BUILT_IN_SOURCES.find(({ mark }) => metadata[mark.in].has(mark.key));
  const candidates = [
    tracked,
    marked?.appOf?.(metadata),
    metadata.annotations.get('meta.helm.sh/release-name'),
    argocd.appOf?.(metadata),
  ];
  return candidates.find((app) => app && !app.split(/[/_]/).map(showName).includes(WITHHELD));
}
