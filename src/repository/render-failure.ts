import { join } from 'node:path';
import { Problem } from '../text/problem.ts';
import { isFile } from './disk.ts';

const NO_DEPENDENCIES = 'its dependencies are not downloaded; run "helm dependency build"';

/** Phrases in helm's and kustomize's errors, and what they mean. The first that fits counts. */
const CAUSES = [
  [['missing in charts/'], NO_DEPENDENCIES],
  [['execution error at'], 'a template stops it, most often for a required value that has no default'],
  [
    ['nil pointer evaluating', 'index of untyped nil', 'invalid value; expected'],
    'a template uses a value that is not set',
  ],
  [["values don't meet"], 'its default values do not meet its schema'],
  [['requires kubeVersion'], 'it asks for another version of Kubernetes than helm assumes'],
  [['YAML parse error'], 'a template gives text that is no YAML'],
  [['parse error', 'template: ', 'executing "'], 'a template has an error'],
  [['--enable-helm'], 'it builds a Helm chart, which needs the network'],
  [['plugins disabled', 'unable to find plugin'], 'it needs a plugin, and none is run'],
  [['is not in or below'], 'it reads a file outside its folder, and has a plugin whose inputs cannot be checked'],
  [['no such file or directory'], 'a file or folder that it names is missing'],
] as const;

/** `shop/templates/secret.yaml:12` */
const PLACE_IN_TEMPLATE = /\/((?:charts\/[\w.-]{1,80}\/){0,4}templates\/[\w./-]{1,200}):(\d{1,6})/;

/** Says why a program failed. Its own message is never shown: it quotes its input. */
export class RenderFailure extends Problem {
  readonly knownCause?: string;

  constructor(program: string, folder: string, stderr: string) {
    const [, cause] = CAUSES.find(([phrases]) => phrases.some((phrase) => stderr.includes(phrase))) ?? [];
    const [, template = '', line = ''] = PLACE_IN_TEMPLATE.exec(stderr) ?? [];
    const place = isFile(join(folder, template)) ? ` (${template}:${line})` : '';
    super(`not rendered: ${cause ?? `${program} fails on it; run that to see why`}${place}`);
    this.knownCause = cause;
  }
}

export const lacksDependencies = (error: unknown): boolean =>
  error instanceof RenderFailure && error.knownCause === NO_DEPENDENCIES;
