// Which other files and folders a file has deployed. They are not read on its account.
import { basename, dirname, resolve } from 'node:path';
import type { Applier } from '../inventory/kustomize-route.ts';
import { type Fields, fieldsAt, textAt } from '../text/fields.ts';
import { CHART_FILE } from './helm/charts.ts';

export interface Intake {
  readonly file: string;
  /** Absolute. There may be nothing there. */
  readonly part: string;
}

/** The folder of a HelmRelease's chart, if that comes from Git. `root` is that of the repository. */
export function intakesOfRelease(object: Fields, file: string, root: string): Intake[] {
  if (object.kind !== 'HelmRelease') return [];
  const spec = fieldsAt(object, 'spec', 'chart', 'spec');
  const isFromGit = textAt(spec, 'sourceRef', 'kind') === 'GitRepository';
  const folder = resolve(root, `./${textAt(spec, 'chart')}`);
  // The root is as a rule that of another repository.
  return isFromGit && folder !== resolve(root) ? [{ file, part: folder }] : [];
}

export function intakesOfApplier({ file, mayBeForeign, folder, components }: Applier): Intake[] {
  return mayBeForeign ? [] : [folder, ...components].map((part) => ({ file, part }));
}

/** `  repository: file://../common` */
const DEPENDENCY = /^[^#\n]{0,400}?\brepository: ["']?file:\/\/([^\s"',}]{1,300})/gm;
/** `  chart: ../charts/shop` */
const CHART_OF_HELMFILE = /^[^#\n]{0,400}?\bchart: ["']?(\.\.?\/[^\s"',}]{1,300})/gm;

const LISTS_OF_DEPENDENCIES = [CHART_FILE, 'requirements.yaml'];

/** The charts that a chart or a helmfile names by their folders. A helmfile may be no YAML yet, so the text is searched. */
export function intakesOfHelm(file: string, source: string, isHelmfile: boolean): Intake[] {
  if (!isHelmfile && !LISTS_OF_DEPENDENCIES.includes(basename(file))) return [];
  const matches = [...source.matchAll(isHelmfile ? CHART_OF_HELMFILE : DEPENDENCY)];
  return matches.map(([, path = '']) => ({ file, part: resolve(dirname(file), path) }));
}
