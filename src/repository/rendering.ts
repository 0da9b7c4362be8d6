// A chart or a kustomization becomes the objects that it renders.
import { basename, dirname, join, resolve } from 'node:path';
import type { KustomizeBuilds } from '../inventory/kustomize-builds.ts';
import { decodeText } from '../text/lines.ts';
import { Problem } from '../text/problem.ts';
import { documentTexts } from '../yaml/stream.ts';
import { isFile } from './disk.ts';
import { documentsIn } from './documents.ts';
import { CHART_FILE } from './helm/charts.ts';
import { isValuesFile } from './helm/values-file.ts';
import { KUSTOMIZATION_NAMES, kustomizationInFile } from './kustomize/kustomization.ts';
import { sourcesOf } from './kustomize/sources.ts';
import type { Located } from './located.ts';
import { readRegularFile } from './read.ts';
import { renderChart, renderKustomization } from './renderers.ts';
import type { Tree } from './tree.ts';

/** A chart that only lends templates to others: `type: library` */
const LIBRARY_TYPE = /^type: *["']?library/m;
/** Helm names the template of each document: `# Source: shop/templates/secret.yaml` */
const SOURCE_COMMENT = /^# Source: [^/\n]+\/(.+)/m;

export interface Rendering {
  readonly by: 'helm' | 'kustomize';
  readonly folder: string;
  readonly text: string;
  /** A chart is rendered a second time, to show which values it makes up anew each time. */
  readonly secondText?: string;
  /** The files in which a value may be spelt out, the likeliest first. The first also stands for the whole rendering. */
  readonly sources: readonly string[];
}

export const isRenderable = (file: string): boolean => [CHART_FILE, ...KUSTOMIZATION_NAMES].includes(basename(file));

async function renderingOfChart(
  file: string,
  tree: Tree,
  namespace: string | undefined,
): Promise<Rendering | undefined> {
  const folder = dirname(file);
  const isSubchart = basename(resolve(folder, '..')) === 'charts' && tree.has(join(folder, '../..', CHART_FILE));
  if (isSubchart || LIBRARY_TYPE.test(decodeText(readRegularFile(file)))) return undefined;
  // Other values files play no part in a rendering with the defaults.
  const others = tree.filesUnder(folder).filter((one) => basename(one) === 'values.yaml' || !isValuesFile(one));
  const sources = [...new Set([join(folder, 'values.yaml'), file, ...others])].filter(tree.has);
  const text = await renderChart(folder, namespace);
  const secondText = await renderChart(folder, namespace);
  return { by: 'helm', folder, sources, text, secondText };
}

async function renderingOfKustomization(file: string, builds: KustomizeBuilds): Promise<Rendering | undefined> {
  const folder = dirname(file);
  if (!builds.isRoot(folder) || kustomizationInFile(file)?.isComponent) return undefined;
  const { files, areAllKnown } = sourcesOf(folder);
  return { by: 'kustomize', folder, sources: files, text: await renderKustomization(folder, areAllKnown) };
}

/** Renders a file that `isRenderable`. Undefined if it is only ever rendered as a part of another. */
export function renderingOf(
  file: string,
  tree: Tree,
  builds: KustomizeBuilds,
  namespace: string | undefined,
): Promise<Rendering | undefined> {
  return basename(file) === CHART_FILE
    ? renderingOfChart(file, tree, namespace)
    : renderingOfKustomization(file, builds);
}

/** A rendered document. Its file is its template, or else the rendering's first source, and it has no lines there. */
export interface RenderedDocument extends Located {
  /** The same document in a chart's second rendering. */
  readonly second?: unknown;
}

function* valuesIn(text: string): Generator<{ value: unknown; template?: string }> {
  for (const part of documentTexts(text)) {
    const template = SOURCE_COMMENT.exec(part.text)?.[1];
    for (const document of documentsIn(part.text, false)) {
      if (!('reason' in document)) yield { value: document.value, template };
      else if (document.reason !== 'template') throw new Problem(`its output could not be read: ${document.message}`);
    }
  }
}

export function* renderedDocuments({ folder, text, secondText = '', sources }: Rendering): Generator<RenderedDocument> {
  const seconds = valuesIn(secondText);
  for (const { value, template } of valuesIn(text)) {
    const second = seconds.next();
    const file =
      template !== undefined && isFile(join(folder, template)) ? join(folder, template) : (sources[0] ?? folder);
    yield {
      value,
      second: !second.done && second.value.template === template ? second.value.value : undefined,
      file,
      origin: 'rendered',
      lineOf: () => undefined,
      sources,
    };
  }
}
