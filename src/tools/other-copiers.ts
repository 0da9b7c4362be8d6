// Tools whose marks show that a Secret is copied or is a copy, and whose copies cannot all be followed.

import type { Metadata } from '../kinds/metadata.ts';
import { anyOf } from '../text/pattern.ts';
import type { Marks, Tool } from './tool.ts';

/** By tool, the labels and annotations that it sets or reads. */
const MARKS = Object.entries({
  'Config Syncer': anyOf(['kubed.appscode.com/sync', 'kubed.appscode.com/origin*']),
  Kyverno: anyOf(['generate.kyverno.io/clone-source', 'generate.kyverno.io/source-name']),
  ClusterSecret: anyOf(['clustersecret.io/*']),
  'secretgen-controller': anyOf(['secretgen.carvel.dev/image-pull-secret']),
  'the Hierarchical Namespace Controller': anyOf(['hnc.x-k8s.io/inherited-from']),
});

function readMarks({ labels, annotations }: Metadata): Marks {
  const [namespace, name] = ['namespace', 'name'].map((part) => labels.get(`generate.kyverno.io/source-${part}`));
  if (namespace && name) return { copyOf: { namespace, name } };
  const keys = [...labels.keys(), ...annotations.keys()];
  return { unfollowedCopier: MARKS.find(([, isMark]) => keys.some(isMark))?.[0] };
}

export const OTHER_COPIERS = { kinds: [], marksOf: readMarks } as const satisfies Tool;
