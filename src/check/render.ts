import { dirname, relative } from 'node:path';
import pLimit from 'p-limit';
import { literalValues, type Secret, secretSchema } from '../kinds/secret.ts';
import { type Setting, settingsOfObject } from '../kinds/settings.ts';
import { documentsIn } from '../repository/documents.ts';
import { wellFormedSecret } from '../repository/embedded.ts';
import { meansSecret } from '../repository/objects.ts';
import { MissingProgram } from '../repository/renderers.ts';
import {
  isRenderable,
  type RenderedObject,
  renderedObjects,
  type Rendering,
  renderingOf,
} from '../repository/rendering.ts';
import { type ValuePlacer, valuePlacer } from '../repository/value-source.ts';
import { fieldsAt, isFields } from '../text/fields.ts';
import { causeOf } from '../text/problem.ts';
import { qualifiedName } from '../text/words.ts';
import { credentialLine } from '../values/credential.ts';
import { checkSecret } from './check-values.ts';
import type { FileChecker } from './file-checker.ts';
import type { Recorder } from './recorder.ts';
import { circumstancesOf, kindOf, knownSubject, looseMetadata, secretSubject } from './subjects.ts';

const RENDERINGS_AT_ONCE = 4;

function secretsByName(text: string): Map<string, Secret> {
  const secrets = new Map<string, Secret>();
  for (const document of documentsIn(text, false)) {
    if ('reason' in document || !isFields(document.value) || !meansSecret(document.value)) continue;
    secrets.set(qualifiedName(looseMetadata(document.value)), secretSchema.parse(wellFormedSecret(document.value)));
  }
  return secrets;
}

/** Judges a rendering's objects as if each stood in its source, and each value where it is spelt out. */
function checkRendering(rendering: Rendering, place: ValuePlacer, recorder: Recorder): void {
  const { secondText } = rendering;
  const secondSecrets = secretsByName(secondText ?? '');
  for (const object of renderedObjects(rendering)) {
    const { value } = object.located;
    if (meansSecret(value))
      checkRenderedSecret(object, secondSecrets.get(qualifiedName(looseMetadata(value))), place, recorder);
    else checkRenderedObject(object, secondText, place, recorder);
  }
}

/** `second` is the same Secret in a chart's second rendering. A value that differs there is made up, and not in Git. */
function checkRenderedSecret(
  object: RenderedObject,
  second: Secret | undefined,
  place: ValuePlacer,
  recorder: Recorder,
): void {
  const { located } = object;
  const manifest = wellFormedSecret(located.value);
  const { secret, ...circumstances } = secretSubject({ ...located, value: manifest }, recorder.scope);
  const differing = second
    ? [...secret.data.keys()].filter((key) => second.data.get(key) !== secret.data.get(key))
    : [];
  recorder.record({ ...circumstances, type: 'rendered-twice', differing }, located, false, () => 1);
  checkSecret({ ...located, value: { ...manifest, data: {}, stringData: {} } }, false, recorder);
  for (const [key, value] of literalValues(secret)) {
    if (differing.includes(key)) continue;
    const section = secret.literal.stringData.has(key) ? 'stringData' : 'data';
    const withOneKey = {
      kind: 'Secret',
      metadata: manifest.metadata,
      [section]: { [key]: fieldsAt(manifest, section)[key] },
    };
    checkSecret({ ...place(object, key, value.toString()), value: withOneKey }, false, recorder);
  }
}

/** The line of a setting that holds a credential, if one does. */
function credentialTextOf({ key, value }: Setting): string | undefined {
  const line = credentialLine(key, value);
  return line === undefined ? undefined : value.split('\n')[line - 1]?.trim();
}

function checkRenderedObject(
  object: RenderedObject,
  secondText: string | undefined,
  place: ValuePlacer,
  recorder: Recorder,
): void {
  const { located } = object;
  const { value } = located;
  const isFromChart = secondText !== undefined;
  for (const setting of settingsOfObject(value)) {
    const credential = credentialTextOf(setting);
    if (credential === undefined) continue;
    const isMadeUp = isFromChart && !secondText.includes(credential);
    if (isMadeUp) continue;
    const at = place(object, setting.key, credential);
    const circumstances = circumstancesOf(kindOf(value), looseMetadata(value), at.file, recorder.scope);
    recorder.record({ ...circumstances, type: 'settings', settings: [setting] }, at, false);
  }
  // A kustomization's workloads and roles have been judged in their own files.
  const subject = isFromChart ? knownSubject(located, recorder.scope) : undefined;
  if (subject) recorder.record(subject, located, true);
}

/** Once a chart is rendered, its templates and its subcharts' are no longer reported as only partly read. */
function forgetTemplates(folder: string, { templates }: FileChecker): void {
  for (const chart of templates.keys()) if (!relative(folder, chart).startsWith('..')) templates.delete(chart);
}

/** Checks the output of each chart and each outermost kustomization among the files. */
export async function checkRendered(files: readonly string[], checker: FileChecker): Promise<void> {
  const { recorder, report } = checker;
  const { builds } = recorder.scan.inventory;
  const inTurn = pLimit(RENDERINGS_AT_ONCE);
  const place = valuePlacer();
  // All are started now and judged in order. A failure is held as a value until its turn, or Node would call it unhandled.
  const results = files.filter(isRenderable).map((file) => ({
    folder: dirname(file),
    result: inTurn(renderingOf, file, builds, recorder.scope.namespace).catch((error: unknown) => ({ error })),
  }));
  recorder.startRendered();
  for (const { folder, result } of results) {
    try {
      const rendering = await result;
      if (!rendering) continue;
      if ('error' in rendering) throw rendering.error;
      checkRendering(rendering, place, recorder);
      report.sawManifest = true;
      if (rendering.secondText !== undefined) forgetTemplates(folder, checker);
    } catch (error) {
      checker.templates.delete(folder);
      const list = error instanceof MissingProgram ? report.errors : report.notChecked;
      list.push({ file: folder, message: causeOf(error) });
    }
  }
}
