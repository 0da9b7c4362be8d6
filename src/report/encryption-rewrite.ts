import type { ObjectName } from '../kinds/metadata.ts';
import { SECRET } from '../kinds/secret.ts';
import { clip, qualifiedName } from '../text/words.ts';
import type { Rendered } from './layout.ts';

export interface Totals {
  rewritten: number;
  alreadyCurrent: number;
  /** For a dry run, which cannot tell a stale object from a current one. */
  wouldRewrite: number;
  deletedMeanwhile: number;
  readonly failed: (ObjectName & { readonly cause: string })[];
}

interface RewriteResult {
  readonly byResource: ReadonlyMap<string, Totals>;
  readonly hasConfig: boolean;
  /** Why it is not proved that the API server has loaded the given file. */
  readonly doubt?: string;
  /** It has been printed before the rewrite began. */
  readonly warning?: string;
  readonly dryRun: boolean;
  readonly interrupted: boolean;
  readonly finished: boolean;
}

const NOTHING_REWRITTEN =
  'Nothing was rewritten. Either all was current, or the API server never loaded the new configuration; "secretgate encryption status" tells which.';

const SECRETS_ONLY = 'This covered Secrets only. If the key encrypts other resources too, run it with --config.';

export const describeNotProved = (doubt: string): string =>
  `Not proved: ${doubt}. Remove no key until "secretgate encryption status --config" passes.`;

export function describeTotals(
  { rewritten, alreadyCurrent, wouldRewrite, deletedMeanwhile, failed }: Totals,
  dryRun: boolean,
): string {
  const done = dryRun
    ? `Dry run: ${wouldRewrite} would be rewritten if stale`
    : `${rewritten} rewritten, ${alreadyCurrent} already current`;
  return `${done}, ${deletedMeanwhile} deleted meanwhile, ${failed.length} failed`;
}

const hasObjects = ({ failed, ...counts }: Totals): boolean => failed.length > 0 || Object.values(counts).some(Boolean);

function linesOf(resource: string, totals: Totals, { hasConfig, dryRun }: RewriteResult): string[] {
  const prefix = hasConfig ? `${clip(resource)}: ` : '';
  return [
    ...totals.failed.map((failure) => `failed: ${prefix}${qualifiedName(failure)}: ${failure.cause}`),
    ...(resource === SECRET.plural || hasObjects(totals) ? [`${prefix}${describeTotals(totals, dryRun)}.`] : []),
  ];
}

export function renderRewrite(result: RewriteResult): Rendered {
  const { byResource, hasConfig, doubt, warning, dryRun, interrupted, finished } = result;
  const resources = [...byResource].map(([resource, totals]) => ({ resource, ...totals }));
  const isKnownLoaded = hasConfig && doubt === undefined;
  const didNothing = finished && !dryRun && resources.every(({ rewritten }) => rewritten === 0);
  const note = didNothing && !isKnownLoaded ? NOTHING_REWRITTEN : undefined;
  const notProved = doubt && describeNotProved(doubt);
  const unfinished = `${interrupted ? 'Interrupted' : 'Not finished'}: remove no key. It is safe to run this again.`;
  return {
    json: { ...byResource.get(SECRET.plural), interrupted, dryRun, finished, note, notProved, warning, resources },
    lines: [
      ...[...byResource].flatMap(([resource, totals]) => linesOf(resource, totals, result)),
      ...(finished ? [] : [unfinished]),
      ...(hasConfig ? [] : [SECRETS_ONLY]),
      ...[note, notProved].filter((line) => line !== undefined),
    ],
  };
}
