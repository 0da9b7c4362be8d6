// `check` does not follow every way from a file to a namespace or a store. Under a requirement it lists the others.

import { resolve } from 'node:path';
import type { KustomizeBuilds } from '../inventory/kustomize-builds.ts';
import type { KustomizeFolder, Way } from '../inventory/kustomize-route.ts';
import { APPLICATION, APPLICATION_SET } from '../kinds/application.ts';
import { kindAmong } from '../kinds/kind.ts';
import { FLUX_KUSTOMIZATION } from '../kinds/kustomization.ts';
import { metadataSchema } from '../kinds/metadata.ts';
import type { Policy } from '../policy/policy.ts';
import { foldersUpFrom } from '../repository/git/root.ts';
import { isValuesFile } from '../repository/helm/values-file.ts';
import { setsNamespace } from '../repository/kustomize/changes.ts';
import { appliesFolders, reroutes } from '../repository/kustomize/rerouting.ts';
import type { Located } from '../repository/located.ts';
import { holdsApplier, holdsSecretMaker, makesSecrets } from '../repository/secret-makers.ts';
import { type Fields, fieldsAt, listAt, textAt } from '../text/fields.ts';
import { matcherOf } from '../text/regex.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { wordList } from '../text/words.ts';
import { marksOf, TOOL_KINDS } from '../tools/index.ts';
import { isComposed } from '../values/placeholder.ts';
import type { BuiltFolders } from './built-folders.ts';

const ONLY_AUDIT = 'only "secretgate audit" sees whether that meets a requirement';
const PIPE = 'pipe what "helm template" makes with them into "secretgate check - --namespace NAME"';

const MESSAGES = {
  reroutes: `it may change where Flux or Argo CD applies an object, or with which store; ${ONLY_AUDIT}`,
  applies: `it has Flux or Argo CD apply a folder, which is not followed; ${ONLY_AUDIT}`,
  openFolder: `the folder that it has Flux or Argo CD apply is filled in later; ${ONLY_AUDIT}`,
  values: `its Helm values make a Secret or choose a store; to judge that against a requirement, ${PIPE}`,
  producer: `it may have a Secret made or copied in a way that is not followed; ${ONLY_AUDIT}`,
  encrypted: `SOPS has encrypted all of it, so it may be a Secret in any namespace; ${ONLY_AUDIT}`,
  link: `it is a link, and what it leads to was judged only where that lies; ${ONLY_AUDIT}`,
  elsewhere: `it moves what is in a folder that is not among the paths; ${ONLY_AUDIT}`,
  defaults: `it was judged with the chart's default values; for others, ${PIPE}`,
};

const MOVES_OR_MAKES = 'it may move an object into another namespace, or have a plugin make a Secret';
const OTHER_BASE = 'it builds on something outside the paths, which was not judged against a requirement';

/** Whether Flux or Argo CD adds to a kustomization what its own changes then run on, or overrule. */
function amends({ root, applier }: Way, kustomization: KustomizeFolder): boolean {
  return root === kustomization && applier !== undefined && (applier.namespace !== '' || applier.components.length > 0);
}

/** Of values in JSON, which may have YAML in their texts. */
const speaksOfMaker = matcherOf({
  /** `"secretStoreRef"`, `"stringData"` */
  field: /[Ss]ecretStore|stringData|encryptedData/,
  /** `"externalSecret":{"store":"aws"`, `externalSecrets:\n  storeName: aws` */
  store: /[Ee]xternalSecret.{0,200}?[Ss]tore/,
  /** An object, and no reference to one: `"kind":"Secret","metadata"`, `kind: SealedSecret\nmetadata` */
  object: /kind\W{1,4}\w{0,12}Secret(?:\W|\\n){1,40}metadata/,
});

const FIELDS_OF_APPLICATION = [/\bdestination\b/, /\bnamespace\b/, /\bsources?\b/, /\bpath\b/];

/** secretgate's own policy names stores, and may stand among its chart's values. */
const withoutRequirements = (key: string, value: unknown): unknown =>
  key === 'requirements' && Array.isArray(value) ? undefined : value;

function isMarkedForCopying(secret: Fields): boolean {
  const metadata = metadataSchema.safeParse(secret.metadata).data;
  const { copyOf, pushesTo, unfollowedCopier } = metadata ? marksOf(metadata) : {};
  return (copyOf ?? pushesTo ?? unfollowedCopier) !== undefined;
}

/** What these hold is a schema, or is noted as Helm values or as a patch. */
const JUDGED_OTHERWISE = new Set(
  wordList('CustomResourceDefinition HelmRelease Kustomization Application ApplicationSet'),
);

function isOtherProducer(object: Fields): boolean {
  if (object.kind === 'Secret') return isMarkedForCopying(object);
  if (kindAmong(TOOL_KINDS, object) || JUDGED_OTHERWISE.has(String(object.kind))) return false;
  return makesSecrets(object.kind) || holdsSecretMaker(object);
}

/** Of a Flux Kustomization or an Application: `path: ./envs/${ENV}` */
function hasOpenFolder({ spec }: Fields): boolean {
  const sources = [spec, fieldsAt(spec).source, ...listAt(spec, 'sources')];
  const components = sources.flatMap((one) => [
    ...listAt(one, 'components'),
    ...listAt(one, 'kustomize', 'components'),
  ]);
  return [...sources.map((one) => textAt(one, 'path')), ...components.map(String)].some(isComposed);
}

/** `/spec/values/store`, `kind: HelmRelease`, `/spec/source/helm` */
const ABOUT_VALUES = /\/values|HelmRelease|\bhelm\b/;

const isPatchOfValues = (patch: unknown): boolean => ABOUT_VALUES.test(JSON.stringify(patch));

/** The Helm values of a HelmRelease, an Application or an ApplicationSet, and those that a ConfigMap has for them. */
function valuesIn(object: Fields): unknown[] {
  const spec = { ...fieldsAt(object, 'spec'), ...fieldsAt(object, 'spec', 'template', 'spec') };
  if (object.kind === 'HelmRelease') return [spec.values];
  if (object.kind === 'ConfigMap') return Object.entries(fieldsAt(object, 'data')).filter(([key]) => isValuesFile(key));
  if (kindAmong([FLUX_KUSTOMIZATION], object)) return listAt(spec, 'patches').filter(isPatchOfValues);
  const isArgo = kindAmong([APPLICATION, APPLICATION_SET], object) !== undefined;
  return isArgo ? [spec.source, ...listAt(spec, 'sources')].map((source) => fieldsAt(source).helm) : [];
}

export class Unfollowed {
  readonly #notes = new Map<string, Unchecked>();
  /** The files that would change a route, should they turn out to be patches. */
  readonly #reroutingIfPatch = new Set<string>();
  /** The absolute files that would set an object's namespace, as patches. */
  readonly #movingIfPatch = new Set<string>();

  readonly #policy: Policy;

  constructor(policy: Policy) {
    this.#policy = policy;
  }

  note(file: string, why: keyof typeof MESSAGES): void {
    this.#list(file, MESSAGES[why]);
  }

  #list(file: string, message: string): void {
    this.#notes.set(`${message} ${file}`, { file, message, reason: 'not followed' });
  }

  noteDocument({ value, file }: Located): void {
    if (textAt(value, 'kind').startsWith('ENC[')) this.note(file, 'encrypted');
  }

  noteValues(values: unknown, file: string): void {
    const json = JSON.stringify(values, withoutRequirements);
    if (speaksOfMaker(json) || holdsSecretMaker({ values })) this.note(file, 'values');
    if (FIELDS_OF_APPLICATION.every((field) => field.test(json))) this.note(file, 'applies');
  }

  notePatch({ value, file }: Located): void {
    if (reroutes(value)) this.#reroutingIfPatch.add(file);
    if (!Array.isArray(value)) return;
    this.noteValues(value.filter(isPatchOfValues), file);
    if (setsNamespace(value)) this.#movingIfPatch.add(resolve(file));
  }

  noteKustomization({ value, file }: Located<Fields>): void {
    const patches = [...listAt(value, 'patches'), ...listAt(value, 'patchesJson6902')];
    this.noteValues([value.helmCharts, patches.filter(isPatchOfValues)], file);
  }

  /** Of one that is written in a file, or that a chart renders. */
  noteObject(object: Located<Fields>): void {
    const { value, file, origin } = object;
    const kind = kindAmong([FLUX_KUSTOMIZATION, APPLICATION, APPLICATION_SET], value);
    this.noteValues(valuesIn(value), file);
    if (isOtherProducer(value)) this.note(file, 'producer');
    if (!kind && value.kind !== 'CustomResourceDefinition' && holdsApplier(value)) this.note(file, 'applies');
    if (kind && hasOpenFolder(value)) this.note(file, 'openFolder');
    if ((kind && origin === 'rendered') || (kind === APPLICATION_SET && appliesFolders(value)))
      this.note(file, 'applies');
    else if (kind) this.notePatch(object);
  }

  /** `patched`: what is listed already, with the same advice. */
  settle(
    builds: KustomizeBuilds,
    files: readonly string[],
    built: BuiltFolders,
    patched: readonly Unchecked[],
  ): Unchecked[] {
    const rerouting = [
      ...builds.kustomizations.filter((one) => one.reroutes).map(({ file }) => file),
      ...builds.appliers.filter((one) => one.reroutes || one.movesOrMakes).map(({ file }) => file),
      ...[...this.#reroutingIfPatch].filter((file) => builds.isPatch(file)),
    ];
    for (const file of rerouting) this.note(file, 'reroutes');

    const folders = new Set(files.flatMap(foldersUpFrom));
    for (const { file, folder, namespace } of builds.appliers)
      if (
        namespace !== '' &&
        this.#policy.requirementsIn(namespace).length > 0 &&
        !folders.has(folder) &&
        !isComposed(folder)
      )
        this.note(file, 'elsewhere');

    const listUnbuilt = (file: string, cause: string): void => {
      const route = builds.routeOf(file);
      if (!built.hasAll(route)) this.#list(file, `${cause}; ${built.adviceOn(route)}`);
    };
    for (const { file } of builds.buildingOnOthers(new Set(files.map((one) => resolve(one)))))
      listUnbuilt(file, OTHER_BASE);

    const listed = new Set(patched.map(({ file }) => file));
    for (const kustomization of builds.kustomizations) {
      const { file, movesOrMakes, patchFiles } = kustomization;
      if (!movesOrMakes && !patchFiles.some((patch) => this.#movingIfPatch.has(patch))) continue;
      if (builds.routeOf(file).ways.some((way) => amends(way, kustomization))) this.note(file, 'reroutes');
      else if (!listed.has(file)) listUnbuilt(file, MOVES_OR_MAKES);
    }
    return [...this.#notes.values()];
  }
}
