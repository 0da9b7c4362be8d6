// Reflector copies a Secret that allows it into other namespaces. Each copy names its source.

import type { Metadata } from '../kinds/metadata.ts';
import type { Matcher } from '../text/pattern.ts';
import { objectNamed, anyGoPattern } from './annotation-syntax.ts';
import type { Marks, Tool } from './tool.ts';

const PREFIX = 'reflector.v1.k8s.emberstack.com';

const anywhere: Matcher = () => true;

function readMarks({ namespace, annotations }: Metadata): Marks {
  const text = (name: string): string => annotations.get(`${PREFIX}/${name}`)?.trim() ?? '';
  const copyOf = objectNamed(text('reflects'), namespace);
  if (text('reflection-allowed').toLowerCase() !== 'true')
    return { copyOf, isRemade: text('auto-reflects').toLowerCase() === 'true' || undefined };
  const list = text('reflection-allowed-namespaces');
  // What only a selector allows is not sure, since the labels of namespaces are not read.
  const isOpen = list === '' && text('reflection-allowed-namespaces-selector') === '';
  return { copyOf, allowsCopyIn: isOpen ? anywhere : anyGoPattern(list) };
}

export const REFLECTOR = { kinds: [], marksOf: readMarks } as const satisfies Tool;
