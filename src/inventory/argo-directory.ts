// Which files of its folder an Application applies, where its source has a `directory`.

import { sep } from 'node:path';
import { type Fields, fieldsAt, textAt } from '../text/fields.ts';
import { anyOf } from '../text/pattern.ts';

export interface Directory {
  readonly recurse: boolean;
  readonly include: string;
  readonly exclude: string;
}

/** Argo CD drops an empty one, and then leaves the folder to kustomize, Helm or a plugin if one of them knows it. */
export function directoryOf(source: unknown): Directory | undefined {
  const fields: Fields = fieldsAt(source, 'directory');
  const [recurse, include, exclude] = [fields.recurse === true, textAt(fields, 'include'), textAt(fields, 'exclude')];
  return recurse || include + exclude !== '' ? { recurse, include, exclude } : undefined;
}

/** Stars, and one group of choices: `*.yaml`, `{a.yaml,dev/*}`, `*.{yml,yaml}` */
const SIMPLE_GLOB = /^([^{}[?\\]*)(?:\{([^{}[?\\]*)\}([^{}[?\\]*))?$/;

/** A star stands for slashes too. Undefined if the pattern is not understood. */
function matches(glob: string, path: string): boolean | undefined {
  const [, before, choices = '', after = ''] = SIMPLE_GLOB.exec(glob) ?? [];
  return before === undefined ? undefined : anyOf(choices.split(',').map((one) => before + one + after))(path);
}

/** Whether a file, given by its path from the folder, is surely not applied. */
export function skipsFile({ recurse, include, exclude }: Directory, path: string): boolean {
  if (!recurse && path.includes(sep)) return true;
  return (exclude !== '' && matches(exclude, path) === true) || (include !== '' && matches(include, path) === false);
}
