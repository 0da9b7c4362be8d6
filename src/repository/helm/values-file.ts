import { basename, dirname, join } from 'node:path';
import { type Fields, fieldsAt, isFields } from '../../text/fields.ts';
import { matcherOf } from '../../text/regex.ts';
import { wordList } from '../../text/words.ts';
import type { Tree } from '../tree.ts';
import { CHART_FILE } from './charts.ts';

/** Whether a file's path says that it holds a chart's values. */
export const isValuesFile = matcherOf({
  /** `values.yaml`, `shop/values-prod.yaml`, `shop.values.yml` */
  byName: /(?:^|[/\\])(?:[\w.-]+[-_.])?values(?:[-_.][\w.-]+)?\.ya?ml$/i,
  /** `values.json`, `values-prod.json` */
  asJson: /(?:^|[/\\])values(?:-[\w-]+)?\.json$/i,
  /** `values.yaml.gotmpl`, `shop.gotmpl` */
  helmfileTemplate: /(?<!\.(?:md|txt))\.gotmpl$/i,
  /** `values/prod/shop.yaml` */
  byFolder: /(?:^|[/\\])values[/\\](?:[\w.-]+[/\\])*[\w.-]+\.ya?ml$/i,
});

/** What else a chart's folder has: `Chart.yaml`, `values.schema.json`, `.drone.yml` */
const BESIDE_VALUES = /^(?:Chart\.|requirements\.|\.)|schema\.json$/;

/** Ansible's variables for the machines that it sets up, such as a cluster's nodes: `group_vars/all.yml` */
export const HOST_VARIABLES = /(?:^|[/\\])(?:group|host)_vars[/\\]/;

const hasOtherToolsPath = matcherOf({
  /** `.gitlab-ci.yml` */
  hidden: /(?:^|[/\\])\.[^/\\]{1,255}$/,
  /** `.github/workflows/ci.yaml` */
  pipelines: /(?:^|[/\\])\.(?:github|gitlab|gitea|circleci|woodpecker)[/\\]/,
  /** `Chart.yaml`, `mkdocs.yml`, `pnpm-lock.yaml` */
  wellKnown: /(?:^|[/\\])(?:Chart|requirements|mkdocs|skaffold|Taskfile|pnpm-lock)\.\w+$/,
  /** `docker-compose.dev.yml`, `compose.yaml` */
  compose: /\bcompose(?:[-_.][\w.-]{1,80})?\.ya?ml$/,
  /** `src/main/resources/a.yml` */
  java: /(?:^|[/\\])src[/\\](?:main|test)[/\\]/,
  /** `locales/en.yml` */
  translations: /(?:^|[/\\])(?:locales?|i18n|lang|translations)[/\\]/,
  /** `tests/secret_test.yaml`, `testdata/a.yaml` */
  tests: /_test\.ya?ml$|(?:^|[/\\])(?:testdata|__snapshot__)[/\\]/,
  hostVariables: HOST_VARIABLES,
  /** `roles/db/defaults/main.yml` */
  ansibleRole: /(?:^|[/\\])(?:defaults|vars)[/\\]main\./,
  /** JSON is seldom written by hand as values: `package.json` */
  json: /\.json$/i,
});

/** Fields at the top of other tools' documents: API descriptions, pipelines, Spring, chart tests and indexes, and cloud templates. */
const OTHER_TOOLS_FIELDS = wordList(
  'openapi swagger $schema stages steps spring suite entries AWSTemplateFormatVersion',
);

/** A GitHub workflow, or a Concourse pipeline. */
function isWorkflow({ jobs }: Fields): boolean {
  const all: unknown[] = Array.isArray(jobs) ? jobs : Object.values(fieldsAt(jobs));
  return all.some((job) => 'runs-on' in fieldsAt(job) || 'plan' in fieldsAt(job));
}

/** `services`, `x-defaults` */
const COMPOSE_FIELD = /^(?:version|name|services|networks|volumes|secrets|configs|x-.+)$/;

function isCompose(document: Fields): boolean {
  const isService = (one: unknown): boolean => typeof fieldsAt(one).image === 'string' || 'build' in fieldsAt(one);
  const hasOnlyItsFields = Object.keys(document).every((field) => COMPOSE_FIELD.test(field));
  return hasOnlyItsFields && Object.values(fieldsAt(document, 'services')).some(isService);
}

/** Whether a file holds values by its name or its place. */
export function standsAsValues(path: string, has: Tree['has']): boolean {
  return isValuesFile(path) || (!BESIDE_VALUES.test(basename(path)) && has(join(dirname(path), CHART_FILE)));
}

/**
 * Whether a document that is no Kubernetes object may be a chart's values. Helm takes a file of any name from any folder,
 * so it may unless it is plainly another tool's. `path` starts at the root of the repository.
 */
export function mayBeValues(path: string, document: unknown): boolean {
  if (!isFields(document) || hasOtherToolsPath(path) || isCompose(document) || isWorkflow(document)) return false;
  return !OTHER_TOOLS_FIELDS.some((field) => field in document);
}
