import { dirname, relative, resolve } from 'node:path';
import pLimit from 'p-limit';
import { secretSchema } from '../kinds/secret.ts';
import { isWithin } from '../repository/disk.ts';
import { wellFormedSecret } from '../repository/embedded.ts';
import { mayHaveTurnedOff } from '../repository/helm/turned-off.ts';
import type { Located } from '../repository/located.ts';
import { withoutMadeUp } from '../repository/made-up.ts';
import { objectsIn, meansSecret } from '../repository/objects.ts';
import { makesSecrets } from '../repository/secret-makers.ts';
import { readRegularFile } from '../repository/read.ts';
import { lacksDependencies } from '../repository/render-failure.ts';
import { MissingProgram } from '../repository/renderers.ts';
import {
  type RenderedDocument,
  type Rendering,
  renderedDocuments,
  isRenderable,
  renderingOf,
} from '../repository/rendering.ts';
import { SourceSearch } from '../repository/value-source.ts';
import type { Fields } from '../text/fields.ts';
import { addTo, groupBy } from '../text/groups.ts';
import { decodeText } from '../text/lines.ts';
import { causeOf } from '../text/problem.ts';
import { type DocumentCheck, checkDocument } from './check-document.ts';
import type { TreeCheck } from './check-file.ts';
import type { Tracer } from './placing.ts';
import type { Recorder } from './recorder.ts';
import type { CheckFinding, FoundValue } from './sameness.ts';
import { secretSubject } from './subjects.ts';

const RENDERINGS_AT_ONCE = 4;

type KindsByFile = ReadonlyMap<string, readonly unknown[]>;

/** A rendered value is where its key and its text stand together, or where the files have been reported for it. */
function tracer(findings: readonly CheckFinding[], search: SourceSearch): Tracer {
  const reported = groupBy(
    findings.flatMap(({ values = [] }) => values),
    ({ fingerprint }) => fingerprint,
  );
  return ({ key, part }, fingerprint, { file: template, sources = [] }) => {
    const [values = template] = sources;
    const files = [...new Set([values, template, ...sources])];
    // A source may be a packaged dependency.
    const foundIn = (file: string): FoundValue | undefined =>
      reported.get(fingerprint)?.find((value) => isWithin(value.file, file));
    const known = files.flatMap((file) => foundIn(file) ?? []).at(0);
    if (known) return { file: known.file, line: known.line };
    return search.besideKey(files, part.setting ?? key, part.text) ?? search.anywhere(files, part.text);
  };
}

const secretsOf = (document: Located): Located<Fields>[] =>
  [...objectsIn(document)].filter(({ value }) => meansSecret(value));

/** Reports the keys of a chart's Secrets whose values differ in its second rendering. */
function checkGeneratedValues(document: RenderedDocument, recorder: Recorder): void {
  const seconds = secretsOf({ ...document, value: document.second });
  for (const [index, located] of secretsOf(document).entries()) {
    const second = seconds[index] && secretSchema.parse(wellFormedSecret(seconds[index].value));
    const { secret, ...circumstances } = secretSubject(
      { ...located, value: wellFormedSecret(located.value) },
      recorder.scope,
    );
    const differing = [...secret.data.keys()].filter((key) => second && second.data.get(key) !== secret.data.get(key));
    recorder.record(
      { ...circumstances, type: 'rendered-twice', differing },
      { ...located, pathOfKey: (key) => [key] },
      false,
    );
  }
}

/** Returns the kinds of the objects that came from each file. */
function checkRendering(rendering: Rendering, search: SourceSearch, { recorder, tree }: TreeCheck): KindsByFile {
  const kinds = new Map<string, unknown[]>();
  const check: DocumentCheck = {
    recorder,
    want: () => undefined,
    mentions: { secret: true, ciphertext: false, helm: false },
    root: tree.root,
    onTemplate: () => undefined,
    onOtherTool: () => undefined,
    isValues: () => false,
    repeatsObjects: rendering.by === 'kustomize',
  };
  for (const rendered of renderedDocuments(rendering)) {
    // The nearest that it has to a line is that of a key in its template.
    const lineOf: Located['lineOf'] = (path) => {
      const key = path.at(-1);
      return typeof key === 'string' && key !== 'value' ? search.ofKey(rendered.file, key).line : undefined;
    };
    const document = { ...rendered, lineOf };
    checkGeneratedValues(document, recorder);
    checkDocument({ ...document, value: withoutMadeUp(document.value, document.second) }, check);
    for (const { value } of objectsIn(document)) addTo(kinds, rendered.file, value.kind);
  }
  return kinds;
}

/** Once a chart is rendered, of its templates and its subcharts' only those with a Secret that it may not have given are still listed. */
function settleTemplates(folder: string, rendered: KindsByFile, { templates, recorder }: TreeCheck): void {
  const message = 'a template with a Secret that the default values may not give; only its literal parts were read';
  // A requirement is also about what has a Secret made.
  const isRequiring = recorder.scope.policy.requiringPatterns.length > 0;
  const matters = (kind: unknown): boolean => (isRequiring ? makesSecrets(kind) : kind === 'Secret');
  for (const [chart, files] of templates) {
    if (relative(folder, chart).startsWith('..')) continue;
    templates.delete(chart);
    for (const file of files) {
      const given = rendered.get(file) ?? [];
      if (!mayHaveTurnedOff(decodeText(readRegularFile(file)), given, matters)) continue;
      recorder.scan.report.notChecked.push({ file, message, reason: 'template' });
      if (!given.some(matters)) recorder.doubts?.unusedTemplates.add(file);
    }
  }
}

/** Checks the output of each chart and each outermost kustomization among the files. */
export async function checkRenderings(check: TreeCheck): Promise<void> {
  const { tree, recorder, templates } = check;
  const { report, inventory, findings } = recorder.scan;
  const inTurn = pLimit(RENDERINGS_AT_ONCE);
  // All are started now and judged in order. A failure is held as a value until its turn, or Node would call it unhandled.
  const results = tree.files.filter(isRenderable).map((file) => ({
    folder: dirname(file),
    result: inTurn(renderingOf, file, tree, inventory.builds, recorder.scope.namespace).catch((error: unknown) => ({
      error,
    })),
  }));
  const search = new SourceSearch();
  if (recorder.doubts) recorder.doubts.built.wasTried = true;
  recorder.trace = tracer(findings, search);
  for (const { folder, result } of results) {
    try {
      const rendering = await result;
      if (!rendering) continue;
      if ('error' in rendering) throw rendering.error;
      const rendered = checkRendering(rendering, search, check);
      report.sawManifest = true;
      if (rendering.by === 'helm') settleTemplates(folder, rendered, check);
      else recorder.doubts?.built.add(resolve(folder));
    } catch (error) {
      templates.delete(folder);
      const list = error instanceof MissingProgram ? report.errors : report.notChecked;
      list.push({ file: folder, message: causeOf(error), ...(lacksDependencies(error) && { reason: 'dependencies' }) });
    }
  }
}
