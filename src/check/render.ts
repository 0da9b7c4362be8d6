import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { KINDS } from '../kinds/index.ts';
import { kindAmong } from '../kinds/kind.ts';
import { literalValues, type Secret, secretSchema, toBase64 } from '../kinds/secret.ts';
import { settingsOfObject } from '../kinds/settings.ts';
import { documentsIn } from '../repository/documents.ts';
import { salvaged } from '../repository/embedded.ts';
import type { Located } from '../repository/located.ts';
import { meansSecret } from '../repository/objects.ts';
import { MAX_FILE_BYTES, readRegularFile } from '../repository/read.ts';
import {
  KUSTOMIZATION_NAMES,
  MissingProgram,
  renderChart,
  renderKustomization,
  sourcesOf,
} from '../repository/renderers.ts';
import { type Fields, fieldsAt, isFields } from '../text/fields.ts';
import { decodeText } from '../text/lines.ts';
import { causeOf } from '../text/problem.ts';
import { qualifiedName } from '../text/words.ts';
import { credentialLine } from '../values/credential.ts';
import { documentTexts } from '../yaml/stream.ts';
import { checkSecret } from './check-document.ts';
import type { FileChecker } from './file-checker.ts';
import type { Recorder } from './recorder.ts';
import { circumstancesOf, knownSubject, looseMetadata, secretSubject, unlistedKind } from './subjects.ts';

const AT_ONCE = 4;

interface Rendering {
  readonly folder: string;
  readonly text: string;
  /** A second rendering, for a chart. */
  readonly again?: string;
  /** The files in which a value may be spelt out, the likeliest first. The first stands for the whole. */
  readonly sources: readonly string[];
}

type Texts = (file: string) => string;

function cachedTexts(): Texts {
  const cache = new LRUCache<string, string>({
    maxSize: 2 * MAX_FILE_BYTES,
    sizeCalculation: ({ length }) => length + 1,
    memoMethod: (file) => (existsSync(file) ? decodeText(readRegularFile(file)) : ''),
  });
  return (file) => cache.memo(file);
}

/** Where a rendered value is spelt out, plain or as base64. A short one has to stand on a line with its key. */
function sourceOfValue(
  key: string,
  value: string,
  sources: readonly string[],
  textOf: Texts,
): { file: string; line: number } | undefined {
  const longest = value
    .split('\n')
    .reduce((one, other) => (other.length > one.length ? other : one))
    .trim();
  for (const needsKey of [true, false]) {
    for (const file of sources) {
      const text = textOf(file);
      const forms = [longest, toBase64(value)].filter(
        (form) => form.length >= (needsKey ? 1 : 6) && text.includes(form),
      );
      const index =
        forms.length === 0
          ? -1
          : text
              .split('\n')
              .findIndex((line) => forms.some((form) => line.includes(form)) && (!needsKey || line.includes(key)));
      if (index !== -1) return { file, line: index + 1 };
    }
  }
  return undefined;
}

function secretsOf(text: string): Map<string, Secret> {
  const objects = [...documentsIn(text, false)].flatMap((document) =>
    'value' in document && isFields(document.value) && meansSecret(document.value) ? [document.value] : [],
  );
  return new Map(objects.map((object) => [qualifiedName(looseMetadata(object)), secretSchema.parse(salvaged(object))]));
}

/** Judges a rendering's objects as if each stood in its source, and each value where it is spelt out. */
function checkRendering({ folder, text, again, sources }: Rendering, recorder: Recorder, textOf: Texts): void {
  const others = again === undefined ? undefined : secretsOf(again);
  for (const part of documentTexts(text)) {
    const [, template] = /^# Source: [^/\n]+\/(.+)/m.exec(part.text) ?? [];
    const own = template === undefined ? [] : [join(folder, template)];
    const file = [...own.filter((one) => existsSync(one)), ...sources][0] ?? folder;
    for (const document of documentsIn(part.text, false)) {
      if ('reason' in document || !isFields(document.value)) continue;
      const located = { value: document.value, file, origin: document.origin, lineOf: () => 1 };
      const place = (key: string, value: string): Located => {
        const found = sourceOfValue(key, value, [...sources, ...own], textOf);
        return found ? { ...located, file: found.file, lineOf: () => found.line } : located;
      };
      if (meansSecret(document.value))
        checkRenderedSecret(located, others?.get(qualifiedName(looseMetadata(document.value))), place, recorder);
      else checkRenderedObject(located, again, place, recorder);
    }
  }
}

type Placer = (key: string, value: string) => Located;

function checkRenderedSecret(
  located: Located<Fields>,
  other: Secret | undefined,
  place: Placer,
  recorder: Recorder,
): void {
  const manifest = salvaged(located.value);
  const { secret, ...circumstances } = secretSubject({ ...located, value: manifest }, recorder.scope);
  const differing = other ? [...secret.data.keys()].filter((key) => other.data.get(key) !== secret.data.get(key)) : [];
  recorder.record({ ...circumstances, type: 'rendered-twice', differing }, located, false, () => 1);
  checkSecret({ ...located, value: { ...manifest, data: {}, stringData: {} } }, false, recorder);
  for (const [key, value] of literalValues(secret).filter(([one]) => !differing.includes(one))) {
    const section = secret.literal.stringData.has(key) ? 'stringData' : 'data';
    const only = {
      kind: 'Secret',
      metadata: manifest.metadata,
      [section]: { [key]: fieldsAt(manifest, section)[key] },
    };
    checkSecret({ ...place(key, value.toString()), value: only }, false, recorder);
  }
}

function checkRenderedObject(
  located: Located<Fields>,
  again: string | undefined,
  place: Placer,
  recorder: Recorder,
): void {
  const { value: object } = located;
  const kind = kindAmong(KINDS, object) ?? unlistedKind(String(object.kind));
  for (const setting of settingsOfObject(object)) {
    const line = setting.value.split('\n')[(credentialLine(setting.key, setting.value) ?? 0) - 1]?.trim();
    if (line === undefined || again?.includes(line) === false) continue;
    const at = place(setting.key, line);
    recorder.record(
      {
        ...circumstancesOf(kind, looseMetadata(object), at.file, recorder.scope),
        type: 'settings',
        settings: [setting],
      },
      at,
      false,
    );
  }
  // A kustomization's workloads and roles have been judged in their own files.
  const subject = again === undefined ? undefined : knownSubject(located, recorder.scope);
  if (subject) recorder.record(subject, located, true);
}

async function rendered(file: string, { recorder }: FileChecker): Promise<Rendering | undefined> {
  const folder = dirname(file);
  if (basename(file) !== 'Chart.yaml') {
    if (!recorder.scan.inventory.builds.isRoot(folder) || /^kind: Component/m.test(decodeText(readRegularFile(file))))
      return undefined;
    const sources = sourcesOf(folder);
    return { folder, sources, text: await renderKustomization(folder) };
  }
  const isSubchart = basename(resolve(folder, '..')) === 'charts' && existsSync(join(folder, '../../Chart.yaml'));
  if (isSubchart || /^type: *["']?library/m.test(decodeText(readRegularFile(file)))) return undefined;
  const { namespace } = recorder.scope;
  const sources = [join(folder, 'values.yaml'), file].filter((one) => existsSync(one));
  return { folder, sources, text: await renderChart(folder, namespace), again: await renderChart(folder, namespace) };
}

/** A rendered chart has been checked in full, with its subcharts. */
function forgetTemplates(folder: string, { templates }: FileChecker): void {
  for (const chart of templates.keys()) if (!relative(folder, chart).startsWith('..')) templates.delete(chart);
}

/** Checks the output of each chart and each outermost kustomization among the files. */
export async function checkRendered(files: readonly string[], checker: FileChecker): Promise<void> {
  const { recorder, report } = checker;
  const [inTurn, textOf] = [pLimit(AT_ONCE), cachedTexts()];
  const roots = files.filter((file) => ['Chart.yaml', ...KUSTOMIZATION_NAMES].includes(basename(file)));
  const results = roots.map((file) => ({
    file,
    result: inTurn(rendered, file, checker).catch((error: unknown) => ({ error })),
  }));
  recorder.startRendered();
  for (const { file, result } of results) {
    try {
      const rendering = await result;
      if (rendering && 'error' in rendering) throw rendering.error;
      if (!rendering) continue;
      checkRendering(rendering, recorder, textOf);
      report.sawManifest = true;
      if (rendering.again !== undefined) forgetTemplates(rendering.folder, checker);
    } catch (error) {
      checker.templates.delete(dirname(file));
      (error instanceof MissingProgram ? report.errors : report.notChecked).push({
        file: dirname(file),
        message: causeOf(error),
      });
    }
  }
}
