// What a command prints to be applied, or to be pasted into a policy.
import { dump } from 'js-yaml';
import type { AllowlistEntry } from '../policy/schema.ts';

export function renderSuggestion(allowlist: readonly AllowlistEntry[], format: string): string {
  return format === 'json'
    ? JSON.stringify({ allowlist }, null, 2)
    : dump({ allowlist }, { flowLevel: 3, lineWidth: -1, skipInvalid: true }).trimEnd();
}

export function renderManifest(object: object): string {
  return dump(object, { lineWidth: -1, skipInvalid: true }).trimEnd();
}
