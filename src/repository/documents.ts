import { Problem } from '../text/problem.ts';
import { matcherOf } from '../text/regex.ts';
import type { AliasBudget } from '../yaml/layout.ts';
import { parseYaml, type YamlDocument, YamlProblem } from '../yaml/parse.ts';
import { type DocumentText, documentTexts, gluedTexts } from '../yaml/stream.ts';
import { failsAtTemplate, literalParts, UNRENDERED } from './helm/templates.ts';

const MAX_DOCUMENTS = 200_000;

const namesSecret = matcherOf({
  /** `kind: Secret`, `"kind": "SecretList"` */
  byKind: /\bkind["']?\s*:\s*["']?(?:Secret|SecretList|SecretGenerator)\b/,
  /** `stringData:`, `secretGenerator:` */
  byField: /^[ \t]*(?:stringData|secretGenerator):/m,
});

/** `apiVersion: v1`, `{"apiVersion": "v1"` */
const API_VERSION_FIELD = /^\W{0,200}apiVersion["']?[ \t]*:/m;
/** `kind: Pod`, `- kind: Pod` */
const KIND_FIELD = /^\W{0,200}kind["']?[ \t]*:/m;

/** `    asserts:`, `  - asserts:` */
const ASSERTIONS = /^[ -]{1,8}asserts:/m;

/** A chart's unit tests quote manifests. helm-unittest, which alone reads them, allows escapes that YAML does not. */
const isChartTest = (text: string): boolean => /^tests:/m.test(text) && ASSERTIONS.test(text) && !/^kind:/m.test(text);

export const isManifest = (text: string): boolean => API_VERSION_FIELD.test(text) && KIND_FIELD.test(text);

export interface FileDocument extends YamlDocument {
  /** `literal parts`: it is what could be read of a template. `hidden`: Kubernetes never sees these values. */
  readonly origin: 'as written' | 'literal parts' | 'hidden' | 'rendered';
}

/** A document that was not read, or not all of it. */
export interface Unread {
  readonly reason: 'template' | 'no manifest' | 'error';
  readonly line: number;
  readonly message: string;
  /** If none of it could be parsed: what is literal in it, to be searched as plain text. */
  readonly rest?: DocumentText;
}

function tryParse(
  text: string,
  firstLine: number,
  budget: AliasBudget,
  origin: FileDocument['origin'],
): FileDocument[] | YamlProblem {
  try {
    // In a template, a repeated key is another branch, and so is not hidden.
    const originOfRepeats = origin === 'as written' ? 'hidden' : origin;
    return parseYaml(text, firstLine, budget).flatMap((document): FileDocument[] => [
      { ...document, origin },
      ...document.hidden().map((hidden): FileDocument => ({ ...hidden, origin: originOfRepeats })),
    ]);
  } catch (error) {
    if (error instanceof YamlProblem) return error;
    throw error;
  }
}

/** What the documents of one file share. */
interface FileReading {
  readonly isTemplate: boolean;
  /** What can be found in a broken document is wanted beside the error. */
  readonly searchesBroken: boolean;
  readonly budget: AliasBudget;
  /** Whether the file looks meant for Kubernetes. If not, it is no error that it does not parse. */
  readonly isForKubernetes: () => boolean;
}

const MAX_LINES_DROPPED = 8;

/**
 * What can be read of a Secret once the lines at which it fails are left out, such as those of a second branch. `rest` is
 * those lines, or all of it if that does not help.
 */
function salvaged(
  whole: DocumentText,
  problem: YamlProblem,
  budget: AliasBudget,
): { documents: FileDocument[]; rest: DocumentText } {
  const { text, firstLine } = whole;
  const kept = namesSecret(text) ? text.split('\n') : [];
  const dropped = kept.map(() => '');
  let result: FileDocument[] | YamlProblem = problem;
  for (let tries = 0; !Array.isArray(result); tries++) {
    const at = result.line - firstLine;
    if (result.isLimit || tries === MAX_LINES_DROPPED || !kept[at]) return { documents: [], rest: whole };
    dropped[at] = kept[at];
    kept[at] = '';
    result = tryParse(kept.join('\n'), firstLine, budget, 'literal parts');
  }
  return { documents: result, rest: { text: dropped.join('\n'), firstLine } };
}

function readTemplate({ text, firstLine }: DocumentText, file: FileReading): (FileDocument | Unread)[] {
  const unrendered: Unread = { reason: 'template', line: firstLine, message: UNRENDERED };
  const rest = { text: literalParts(text), firstLine };
  const parts = tryParse(rest.text, firstLine, file.budget, 'literal parts');
  if (Array.isArray(parts)) return [...parts, unrendered];
  if (file.isTemplate || !namesSecret(text)) {
    const saved = salvaged(rest, parts, file.budget);
    return [...saved.documents, { ...unrendered, rest: saved.rest }];
  }
  const message = `a template of a Secret whose literal parts are ${parts.message}`;
  return [{ reason: 'error', line: parts.line, message }];
}

function readDocument(document: DocumentText, file: FileReading): (FileDocument | Unread)[] {
  const { text, firstLine } = document;
  if (file.isTemplate && text.includes('{{')) return readTemplate(document, file);
  const asWritten = tryParse(text, firstLine, file.budget, 'as written');
  if (Array.isArray(asWritten)) return asWritten;
  const { line, message, isLimit } = asWritten;
  const glued = isLimit ? [] : gluedTexts(document);
  if (glued.length > 1) return glued.flatMap((one) => readDocument(one, file));
  if (!isLimit && failsAtTemplate(text, line - firstLine + 1)) return readTemplate(document, file);
  if (isLimit || file.isForKubernetes()) {
    if (!file.searchesBroken) return [{ reason: 'error', line, message }];
    const { documents, rest } = salvaged(document, asWritten, file.budget);
    return [...documents, { reason: 'error', line, message, rest }];
  }
  return [{ reason: 'no manifest', line, message: `no Kubernetes manifest, and ${message}`, rest: document }];
}

/**
 * Each document of a file, or why it could not be read. `isTemplate`: Helm or helmfile renders the file before it reads it.
 */
export function* documentsIn(
  source: string,
  isTemplate: boolean,
  searchesBroken = false,
): Generator<FileDocument | Unread> {
  let isForKubernetes: boolean | undefined;
  const file: FileReading = {
    isTemplate,
    searchesBroken,
    budget: { expansion: 0 },
    isForKubernetes() {
      isForKubernetes ??= (namesSecret(source) || isManifest(source)) && !isChartTest(source);
      return isForKubernetes;
    },
  };
  let count = 0;
  for (const document of documentTexts(source)) {
    count++;
    if (count > MAX_DOCUMENTS)
      throw new Problem('more than the limit of 200,000 documents; split it, or leave it out with --exclude');
    yield* readDocument(document, file);
  }
}
