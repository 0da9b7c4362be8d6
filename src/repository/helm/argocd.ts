import { dirname, join, relative } from 'node:path';
import { fieldsAt, type Fields } from '../../text/fields.ts';
import type { Located } from '../located.ts';
import type { NamedFile } from '../named-file.ts';

/** `$values/` stands for the root of another source, which as a rule is this repository. */
const OTHER_SOURCE = /^\$\w+\//;
/** What an ApplicationSet fills in. */
const PARAMETER = /\{\{[^{}]*\}\}/g;

/** The values files that an Argo CD Application or ApplicationSet names. `root` is that of the repository. */
export function valuesOfApplication({ value, file }: Located<Fields>, root: string): NamedFile[] {
  const spec = value.kind === 'ApplicationSet' ? fieldsAt(value, 'spec', 'template', 'spec') : fieldsAt(value, 'spec');
  return [spec.source, spec.sources].flat().flatMap((source) => {
    const { path } = fieldsAt(source);
    const names = [fieldsAt(source, 'helm').valueFiles].flat().filter((name) => typeof name === 'string');
    // A name that is all filled in could be any file.
    return names
      .filter((name) => !name.endsWith('}}'))
      .map((name) => {
        const folder = typeof path === 'string' && !/^[$/]/.test(name) ? path : '';
        const inRoot = join(folder, name.replace(OTHER_SOURCE, '')).replace(PARAMETER, '*');
        // Spelt as the file's own path is, so that a file has one name.
        const spelt = join(dirname(file), relative(dirname(file), root), inRoot);
        return { path: spelt, use: { as: 'Helm values' }, file, line: undefined, isGuess: true };
      });
  });
}
