import { Problem } from '../text/problem.ts';
import type { AliasBudget } from '../yaml/layout.ts';
import { parseYaml, type YamlDocument, YamlProblem } from '../yaml/parse.ts';
import { type DocumentText, documentTexts } from '../yaml/stream.ts';
import { failsAtTemplate, literalParts, UNRENDERED } from './helm/templates.ts';

const MAX_DOCUMENTS = 200_000;

const NAMES_SECRET =
  /\bkind["']?\s*:\s*["']?(?:Secret|SecretList|SecretGenerator)\b|^\s*(?:stringData|secretGenerator):/m;
const isManifest = (text: string): boolean => /^\W*apiVersion["']?\s*:/m.test(text) && /^\W*kind["']?\s*:/m.test(text);

export interface FileDocument extends YamlDocument {
  /** `literal parts`: it is what could be read of a template. `hidden`: Kubernetes never sees these values. */
  readonly origin: 'as written' | 'literal parts' | 'hidden';
}

/** A document that was not read, or not all of it. */
export interface Unread {
  readonly reason: 'template' | 'no manifest' | 'error';
  readonly line: number;
  readonly message: string;
}

function parsed(
  text: string,
  firstLine: number,
  budget: AliasBudget,
  origin: FileDocument['origin'],
): FileDocument[] | YamlProblem {
  try {
    return parseYaml(text, firstLine, budget).flatMap((document) => [
      { ...document, origin },
      // In a template, a repeated key is another branch.
      ...document
        .hidden()
        .map((hidden): FileDocument => ({ ...hidden, origin: origin === 'as written' ? 'hidden' : origin })),
    ]);
  } catch (error) {
    if (error instanceof YamlProblem) return error;
    throw error;
  }
}

function* read(
  { text, firstLine }: DocumentText,
  isTemplate: boolean,
  matters: () => boolean,
  budget: AliasBudget,
): Generator<FileDocument | Unread> {
  const asWritten = isTemplate && text.includes('{{') ? undefined : parsed(text, firstLine, budget, 'as written');
  if (Array.isArray(asWritten)) {
    yield* asWritten;
    return;
  }
  if (asWritten && (asWritten.isLimit || !failsAtTemplate(text, asWritten.line - firstLine + 1))) {
    const { line, message, isLimit } = asWritten;
    yield isLimit || matters()
      ? { reason: 'error', line, message }
      : { reason: 'no manifest', line, message: `no Kubernetes manifest, and ${message}` };
    return;
  }
  const parts = parsed(literalParts(text), firstLine, budget, 'literal parts');
  if (Array.isArray(parts)) yield* parts;
  const hidesSecret = !Array.isArray(parts) && !isTemplate && NAMES_SECRET.test(text);
  yield hidesSecret
    ? { reason: 'error', line: parts.line, message: `a template of a Secret whose literal parts are ${parts.message}` }
    : { reason: 'template', line: firstLine, message: UNRENDERED };
}

/** Each document of a file, or why it could not be read. `isTemplate`: the file is among a chart's templates. */
export function* documentsIn(source: string, isTemplate: boolean): Generator<FileDocument | Unread> {
  const budget = { expansion: 0 };
  let [count, isRelevant]: [number, boolean | undefined] = [0, undefined];
  const matters = (): boolean => (isRelevant ??= NAMES_SECRET.test(source) || isManifest(source));
  for (const text of documentTexts(source)) {
    if (++count > MAX_DOCUMENTS)
      throw new Problem('more than the limit of 200,000 documents; split it, or leave it out with --exclude');
    yield* read(text, isTemplate, matters, budget);
  }
}
