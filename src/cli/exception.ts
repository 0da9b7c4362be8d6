import type { ObjectName } from '../kinds/metadata.ts';
import { parseException, SECRET_EXCEPTION } from '../kinds/secret-exception.ts';
import { DELEGABLE_RULES } from '../policy/schema.ts';
import { renderManifest } from '../report/manifests.ts';
import { Problem } from '../text/problem.ts';
import { DAY, dayOf } from '../text/time.ts';
import { quote } from '../text/words.ts';
import { print } from './output.ts';

export interface ExceptionFlags {
  readonly rule: string[];
  readonly key?: string[];
  readonly reason: string;
  readonly days: number;
}

export function run({ namespace, name }: ObjectName, { rule: rules, key: keys, reason, days }: ExceptionFlags): void {
  const other = rules.find((rule) => !DELEGABLE_RULES.includes(rule));
  if (other !== undefined)
    throw new Problem(`${quote(other)} is no rule that can be delegated; see "secretgate rules"`);
  // WHY is what a denial's sample command has.
  if (['', 'WHY'].includes(reason.trim())) throw new Problem('--reason must say why the exception is needed');
  const exception = {
    apiVersion: SECRET_EXCEPTION.apiVersions[0],
    kind: SECRET_EXCEPTION.name,
    // The wave has Argo CD apply it before its Secret.
    metadata: { name, namespace, annotations: { 'argocd.argoproj.io/sync-wave': '-1' } },
    spec: { rules, names: [name], keys, reason, expires: dayOf(Date.now() + days * DAY) },
  };
  parseException(exception);
  print(renderManifest(exception));
}
