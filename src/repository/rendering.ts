// A chart or a kustomization becomes the objects that it renders.
import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { KustomizeBuilds } from '../inventory/kustomize-builds.ts';
import { type Fields, isFields } from '../text/fields.ts';
import { decodeText } from '../text/lines.ts';
import { documentTexts } from '../yaml/stream.ts';
import { documentsIn } from './documents.ts';
import { KUSTOMIZATION_NAMES, kustomizationInFile } from './kustomize/kustomization.ts';
import { sourcesOf } from './kustomize/sources.ts';
import type { Located } from './located.ts';
import { readRegularFile } from './read.ts';
import { renderChart, renderKustomization } from './renderers.ts';

const CHART_FILE = 'Chart.yaml';

/** A chart that only lends templates to others: `type: library` */
const LIBRARY_TYPE = /^type: *["']?library/m;
/** Helm names the template of each document: `# Source: shop/templates/secret.yaml` */
const SOURCE_COMMENT = /^# Source: [^/\n]+\/(.+)/m;

export interface Rendering {
  readonly folder: string;
  readonly text: string;
  /** A chart is rendered a second time, to show which values it makes up anew each time. */
  readonly secondText?: string;
  /** The files in which a value may be spelt out, the likeliest first. The first also stands for the whole rendering. */
  readonly sources: readonly string[];
}

/** Its place is the first line of its template, or else of the rendering's first source. */
export interface RenderedObject {
  readonly located: Located<Fields>;
  /** The files in which its values may be spelt out, the likeliest first. */
  readonly sources: readonly string[];
}

export const isRenderable = (file: string): boolean => [CHART_FILE, ...KUSTOMIZATION_NAMES].includes(basename(file));

async function renderingOfChart(file: string, namespace: string | undefined): Promise<Rendering | undefined> {
  const folder = dirname(file);
  const isSubchart = basename(resolve(folder, '..')) === 'charts' && existsSync(join(folder, '../..', CHART_FILE));
  if (isSubchart || LIBRARY_TYPE.test(decodeText(readRegularFile(file)))) return undefined;
  const sources = [join(folder, 'values.yaml'), file].filter((one) => existsSync(one));
  const text = await renderChart(folder, namespace);
  const secondText = await renderChart(folder, namespace);
  return { folder, sources, text, secondText };
}

async function renderingOfKustomization(file: string, builds: KustomizeBuilds): Promise<Rendering | undefined> {
  const folder = dirname(file);
  if (!builds.isRoot(folder) || kustomizationInFile(file)?.isComponent) return undefined;
  const sources = sourcesOf(folder);
  return { folder, sources, text: await renderKustomization(folder) };
}

/** Renders a file that `isRenderable`. Undefined if it is only ever rendered as a part of another. */
export function renderingOf(
  file: string,
  builds: KustomizeBuilds,
  namespace: string | undefined,
): Promise<Rendering | undefined> {
  return basename(file) === CHART_FILE ? renderingOfChart(file, namespace) : renderingOfKustomization(file, builds);
}

export function* renderedObjects({ folder, text, sources }: Rendering): Generator<RenderedObject> {
  for (const part of documentTexts(text)) {
    const [, inChart] = SOURCE_COMMENT.exec(part.text) ?? [];
    const template = inChart === undefined ? undefined : join(folder, inChart);
    const file = template !== undefined && existsSync(template) ? template : (sources[0] ?? folder);
    const ownSources = template === undefined ? sources : [...sources, template];
    for (const document of documentsIn(part.text, false)) {
      if ('reason' in document || !isFields(document.value)) continue;
      const located = { value: document.value, file, origin: document.origin, lineOf: () => 1 };
      yield { located, sources: ownSources };
    }
  }
}
