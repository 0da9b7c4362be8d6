import { isReadable, MANIFEST_COPIES, manifestIn } from '../kinds/last-applied.ts';
import { fieldsAt } from '../text/fields.ts';
import { named } from '../values/naming.ts';
import { offlineRule } from './rule.ts';

export const lastAppliedValues = offlineRule({
  id: 'last-applied-values',
  defaultAction: 'warn',
  places: ['audit'],
  takes: ['write'],
  selectors: [],
  summary: 'an annotation still holds a readable copy of the values',
  explanation: `Client-side apply and kapp copy the whole manifest into an annotation, which dashboards, diffs and audit
filters do not mask, and which outlives a rotation.

Apply the manifest again with the webhook enforcing; manifests that use only data need scrubLastApplied: all.
Or move to server-side apply and remove the annotation.`,
  check({ secret }) {
    const annotations = MANIFEST_COPIES.filter((annotation) => {
      const manifest = manifestIn(secret, annotation);
      return ['data', 'stringData'].some((section) => Object.values(fieldsAt(manifest, section)).some(isReadable));
    });
    if (annotations.length === 0) return [];
    return [
      {
        cause: `a copy of its values is readable in ${named('annotation', annotations)}.`,
        fix: 'Apply it again with scrubbing on, or move to server-side apply and remove the annotation.',
      },
    ];
  },
});
