// Decides what a file is, and hands each thing in it to the rules.

import { relative } from 'node:path';
import type { Setting } from '../kinds/setting.ts';
import { documentsIn, isManifest, type Unread } from '../repository/documents.ts';
import { secretsIn } from '../repository/embedded.ts';
import { fileTypeOf, isWorthParsing, isOtherJson, isPem, isSopsText } from '../repository/file-types.ts';
import { chartOfTemplate, filesLoadedBy } from '../repository/helm/charts.ts';
import { filesNamedBy, filesReadBy, isHelmfile } from '../repository/helm/helmfile.ts';
import { hasHelmExpression, literalsOfExpressions, UNRENDERED } from '../repository/helm/templates.ts';
import { mayBeValues, standsAsValues } from '../repository/helm/values-file.ts';
import { intakesOfHelm } from '../repository/intake.ts';
import { filesImportedBy } from '../repository/jsonnet/imports.ts';
import { literalsOfJsonnet } from '../repository/jsonnet/literals.ts';
import type { Located } from '../repository/located.ts';
import type { NamedFile } from '../repository/named-file.ts';
import { objectsIn } from '../repository/objects.ts';
import { withSecretTagsKept } from '../repository/secret-tags.ts';
import { jsonnetSettings } from '../repository/settings.ts';
import type { Tree } from '../repository/tree.ts';
import { remembered } from '../text/groups.ts';
import { lineFinder } from '../text/lines.ts';
import { documentTexts } from '../yaml/stream.ts';
import { checkDocument, type DocumentCheck } from './check-document.ts';
import { checkSecret, checkSettings, checkText, FILE_KIND } from './check-values.ts';
import type { Recorder } from './recorder.ts';
import { looseMetadata, unlistedKind } from './subjects.ts';

const JSONNET_KIND = { ...unlistedKind('', 'Cluster'), name: 'Jsonnet' };

/** What the files of one tree share while they are checked. */
export interface TreeCheck {
  readonly tree: Tree;
  readonly recorder: Recorder;
  /** Takes note of a file that is to be read once all others have been. */
  readonly want: (named: NamedFile) => void;
  /** The templates of each chart, of which only the literal parts were read. */
  readonly templates: Map<string, Set<string>>;
}

/** `values only`: the file has been read before, and another has since named it as a chart's values. */
export type ReadAs = 'all' | 'all, as values' | 'values only';

/** A line that was commented out is in Git all the same. It counts only if its value looks real. */
function checkComments(file: string, source: string, isValues: boolean, recorder: Recorder): void {
  if (source.includes('#') && (isValues || isManifest(source)))
    checkText(file, { text: source.replace(/^(?![ \t]*#).+/gm, ''), firstLine: 1 }, recorder);
}

/** Searches what could not be parsed as plain text, unless it is another tool's. */
function checkRest(file: string, { rest }: Unread, { isValues, recorder }: DocumentCheck): void {
  if (rest && (isValues({}) || isManifest(rest.text))) checkText(file, rest, recorder);
}

const OTHER_TOOL =
  "it seems to be another tool's file, and this line looks like a credential; to have it judged, name the file";

type UnreadReason = Unread['reason'] | 'other tool';
type UnreadNoter = (unread: { reason: UnreadReason; line?: number; message: string }) => void;

/** Lists each error of a file, and the file as not checked once for each other reason. */
function unreadNoter(file: string, { recorder }: TreeCheck): UnreadNoter {
  const { errors, notChecked } = recorder.scan.report;
  const reasons = new Set<UnreadReason>();
  return ({ reason, line, message }) => {
    if (reason === 'error') errors.push({ file, line, message });
    else if (!reasons.has(reason))
      notChecked.push({ file, line, message, ...(reason !== 'no manifest' && { reason }) });
    reasons.add(reason);
  };
}

/** The literals inside a template's expressions, wherever the results go. */
function checkExpressionLiterals(file: string, source: string, { recorder }: TreeCheck): void {
  const literals = [...literalsOfExpressions(source)];
  if (literals.length === 0) return;
  const lineAt = lineFinder(source);
  const settings = literals.map(({ key, value, offset }): Setting => ({ noun: 'literal', key, value, path: [offset] }));
  const lineOf: Located['lineOf'] = ([offset]) => lineAt(Number(offset));
  const located = { value: undefined, file, origin: 'literal parts', isLoose: true, lineOf } as const;
  checkSettings([{ located, settings }], FILE_KIND, looseMetadata({}), recorder);
}

/** Judges what a template's expressions spell out, and asks for the files that they load. */
function checkExpressions(file: string, source: string, chart: string | undefined, check: TreeCheck): void {
  checkExpressionLiterals(file, source, check);
  if (chart === undefined) filesReadBy(file, source, check.tree.has).forEach(check.want);
  else {
    remembered(check.templates, chart, () => new Set()).add(file);
    if (source.includes('.Files.'))
      for (const { text } of documentTexts(source)) filesLoadedBy(text, file, chart).forEach(check.want);
  }
}

function documentCheckOf(
  file: string,
  source: string,
  isValues: boolean,
  noteUnread: UnreadNoter,
  { tree, recorder, want }: TreeCheck,
): DocumentCheck {
  return {
    recorder,
    want,
    root: tree.root,
    isValues: (document) => isValues || mayBeValues(relative(tree.root, file), document),
    mentions: {
      secret: /\bSecret\b/.test(source),
      ciphertext: source.includes('ENC['),
      helm: source.includes('{{') && hasHelmExpression(source),
    },
    onTemplate: (line) => noteUnread({ reason: 'template', line, message: UNRENDERED }),
    onOtherTool: (line) => noteUnread({ reason: 'other tool', line, message: OTHER_TOOL }),
  };
}

export function checkDocuments(file: string, source: string, reading: ReadAs, check: TreeCheck): void {
  const { tree, recorder, want } = check;
  const hasBraces = source.includes('{{');
  const chart = hasBraces ? chartOfTemplate(file, tree.has) : undefined;
  const helmfile = isHelmfile(file, source);
  const isOfHelmfile = helmfile || file.endsWith('.gotmpl');
  const isTemplate = chart !== undefined || isOfHelmfile;
  const isValues = reading !== 'all' || isTemplate;
  // In a chart, the text between two expressions need not be YAML by itself. Its templates are listed together, at the end.
  const noteUnread = reading === 'values only' || chart !== undefined ? () => undefined : unreadNoter(file, check);
  const documentCheck = documentCheckOf(file, source, isValues, noteUnread, check);

  for (const document of documentsIn(withSecretTagsKept(source, isValues), isTemplate, true)) {
    if ('reason' in document) {
      noteUnread(document.reason === 'template' ? { ...document, line: undefined } : document);
      checkRest(file, document, documentCheck);
    } else if (reading !== 'values only' || objectsIn({ ...document, file }).next().done)
      checkDocument({ ...document, file }, documentCheck);
  }

  if (reading !== 'values only') checkComments(file, source, isValues, recorder);
  if (hasBraces) checkExpressions(file, source, chart, check);
  if (helmfile) filesNamedBy(file, source, tree.has).forEach(want);
  intakesOfHelm(file, source, helmfile).forEach((intake) => recorder.intakes.push(intake));
  if (isOfHelmfile) recorder.scan.report.sawManifest = true;
}

function checkJsonnet(file: string, source: string, { recorder, want }: TreeCheck): void {
  filesImportedBy(file, source).forEach(want);
  const message = 'Jsonnet, of which only the literals were read; check its output too';
  recorder.scan.report.notChecked.push({ file, message, reason: 'jsonnet' });
  checkComments(file, source.replace(/^[ \t]*\/\//gm, '#'), true, recorder);
  const document: Located = { ...literalsOfJsonnet(source), file, origin: 'literal parts' };
  checkSettings(jsonnetSettings(document), JSONNET_KIND, looseMetadata({}), recorder);
  for (const secret of secretsIn(document)) checkSecret(secret, false, recorder);
}

/** Judges a file by its type. `isGiven`: it was asked for by name. Returns whether its documents were read. */
export function checkFile(file: string, source: () => string, isGiven: boolean, check: TreeCheck): boolean {
  // One of no known type is here because it was named. If it is no YAML either, it is left to the search of texts.
  const type =
    fileTypeOf(file, check.tree.has) ?? (!isSopsText(file) && isWorthParsing(source()) ? 'documents' : undefined);
  if (type === 'unread source') {
    const message = 'a source of manifests that is not read; check its output';
    check.recorder.scan.report.notChecked.push({ file, message, reason: 'other source' });
  }
  if (type === 'jsonnet') checkJsonnet(file, source(), check);
  const isValues = isGiven || standsAsValues(file, check.tree.has);
  if (type !== 'documents' || isPem(source()) || (!isValues && isOtherJson(file, source()))) return false;
  checkDocuments(file, source(), isValues ? 'all, as values' : 'all', check);
  return true;
}
