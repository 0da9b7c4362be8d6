// Decides what a document is, and runs the rules on each thing in it.

import { relative } from 'node:path';
import { kindAmong } from '../kinds/kind.ts';
import { labelsIn } from '../kinds/metadata.ts';
import { NAMESPACE } from '../kinds/namespace.ts';
import { parseException, SECRET_EXCEPTION } from '../kinds/secret-exception.ts';
import { credentialsOf } from '../kinds/settings.ts';
import { ShapeProblem } from '../kinds/shape.ts';
import { choiceOf } from '../policy/enforcement.ts';
import { secretsIn, wellFormedSecret, withoutCopiedValues, withoutOtherBranch } from '../repository/embedded.ts';
import { valuesOfApplication } from '../repository/helm/argocd.ts';
import { HOST_VARIABLES } from '../repository/helm/values-file.ts';
import { intakesOfApplier, intakesOfRelease } from '../repository/intake.ts';
import { appliersIn } from '../repository/kustomize/appliers.ts';
import { folderOf } from '../repository/kustomize/folder.ts';
import { pluginGeneratorIn } from '../repository/kustomize/generator.ts';
import { type Kustomization, kustomizationIn } from '../repository/kustomize/kustomization.ts';
import { type Part, partsOfGenerator, partsOfKustomization } from '../repository/kustomize/parts.ts';
import type { Located } from '../repository/located.ts';
import type { NamedFile } from '../repository/named-file.ts';
import { meansSecret, objectsIn, usesHelm, withoutTypedCiphertext } from '../repository/objects.ts';
import {
  fieldSettings,
  helmValueSettings,
  isJsonPatch,
  jsonPatchSettings,
  objectSettings,
} from '../repository/settings.ts';
import { requiredOrigin } from '../rules/required-origin.ts';
import { type Fields, fieldsAt, isFields } from '../text/fields.ts';
import { checkGenerated, checkSecret, checkSettings, FILE_KIND } from './check-values.ts';
import type { Whereabouts } from './placing.ts';
import type { Recorder } from './recorder.ts';
import { kindOf, knownSubject, looseMetadata, secretSubject, unlistedKind } from './subjects.ts';

const HELM_VALUES_KIND = { ...unlistedKind('', 'Cluster'), name: 'Helm values' };
const PATCH_KIND = unlistedKind('Patch', 'Cluster');
const KUSTOMIZATION_KIND = unlistedKind('Kustomization', 'Cluster');

export interface DocumentCheck {
  readonly recorder: Recorder;
  /** Takes note of a file that is to be read once all others have been. */
  readonly want: (named: NamedFile) => void;
  /** What the file's text mentions, so that no document is searched for what cannot be in it. */
  readonly mentions: Readonly<Record<'secret' | 'ciphertext' | 'helm', boolean>>;
  /** Takes note of an object that is valid YAML and still a template. */
  readonly onTemplate: (line: number | undefined) => void;
  /** Whether a document of the file that is no object is a chart's values. */
  readonly isValues: (document: unknown) => boolean;
  /** Takes note of what looks like a credential in a document that is taken for another tool's. */
  readonly onOtherTool: (line: number | undefined) => void;
  /** That of the repository. */
  readonly root: string;
  /** Its workloads and roles have been judged in their own files, as those of a built kustomization have. */
  readonly repeatsObjects?: boolean;
}

function checkParts(parts: Iterable<Part>, file: string, { recorder, want }: DocumentCheck): void {
  for (const part of parts) {
    if (part.type === 'file') want(part.named);
    else if (part.type === 'literals') checkGenerated(part.generated, part.entries, file, recorder);
    else {
      const subject = { ...secretSubject(part.secret, recorder.scope), builtName: part.generated.builtName };
      recorder.record(subject, part.secret, false);
    }
  }
}

function checkKustomization(kustomization: Kustomization, check: DocumentCheck): void {
  const { recorder } = check;
  const { inline, problem } = kustomization;
  recorder.scan.report.sawManifest = true;
  if (inline.origin === 'as written') recorder.scan.inventory.builds.note(folderOf(kustomization, inline.file));
  if (problem) throw problem;
  checkParts(partsOfKustomization(kustomization), inline.file, check);
  checkSettings(helmValueSettings(inline), KUSTOMIZATION_KIND, looseMetadata({}), recorder);
  recorder.doubts?.unfollowed.noteKustomization(inline);
}

/** Judges what can be read of a Secret that is a template, hidden or malformed. */
function checkPartialSecret(secret: Located<Fields>, recorder: Recorder): void {
  checkSecret({ ...secret, value: withoutOtherBranch(wellFormedSecret(secret.value)) }, false, recorder);
}

function checkKnownKind(object: Located<Fields>, recorder: Recorder): void {
  const subject = knownSubject(object, recorder.scope);
  if (subject) recorder.record(subject, object, true);
  if (object.origin === 'as written' && kindAmong([SECRET_EXCEPTION], object.value))
    recorder.exceptions.push({ file: object.file, exception: parseException(object.value, recorder.scope.namespace) });
  const choice = kindAmong([NAMESPACE], object.value) && choiceOf(labelsIn(object.value));
  if (choice) recorder.namespaces.push({ file: object.file, name: looseMetadata(object.value).name, choice });
}

/** Flux or Argo CD may still move what an overlay builds into another namespace. */
const asOverlayBuilds = (object: Located<Fields>): Located<Fields> & Whereabouts => ({
  ...object,
  definedIn: object.file,
});

/** An overlay's patch can give an ExternalSecret another store than its file names. */
function checkBuiltOrigin(object: Located<Fields>, recorder: Recorder): void {
  const subject = knownSubject(object, recorder.scope);
  if (subject) recorder.record(subject, asOverlayBuilds(object), false, [requiredOrigin]);
}

/** What an object of Flux or Argo CD says of other files. */
function noteRoutes(object: Located<Fields>, isAppliedAsIs: boolean, check: DocumentCheck): void {
  const { recorder, root } = check;
  if (String(object.value.kind).startsWith('Application')) valuesOfApplication(object, root).forEach(check.want);
  const appliers = appliersIn(object.value, object.file, root);
  if (isAppliedAsIs) recorder.scan.inventory.builds.noteAppliers(appliers);
  recorder.intakes.push(...appliers.flatMap(intakesOfApplier), ...intakesOfRelease(object.value, object.file, root));
  if (!check.repeatsObjects) recorder.doubts?.unfollowed.noteObject(object);
}

function checkObject(object: Located<Fields>, check: DocumentCheck): void {
  const { recorder, mentions } = check;
  const { value, origin } = object;
  const isTemplate = origin === 'as written' && mentions.helm && usesHelm(value);
  const isAppliedAsIs = origin === 'as written' && !isTemplate;
  if (isTemplate) check.onTemplate(object.lineOf([]));
  if (isAppliedAsIs && 'apiVersion' in value) recorder.scan.report.sawManifest = true;
  const typed = mentions.ciphertext ? { ...object, value: fieldsAt(withoutTypedCiphertext(value)) } : object;

  noteRoutes(object, isAppliedAsIs, check);
  const generator = pluginGeneratorIn(object);
  if (generator) checkParts(partsOfGenerator(generator), object.file, check);
  else if (!meansSecret(value)) {
    checkSettings(objectSettings(object), kindOf(value), looseMetadata(value), recorder);
    if (check.repeatsObjects) checkBuiltOrigin(typed, recorder);
    else if (isAppliedAsIs || origin === 'rendered') checkKnownKind(typed, recorder);
  } else if (isAppliedAsIs) checkSecret(typed, true, recorder);
  else checkPartialSecret(check.repeatsObjects ? asOverlayBuilds(typed) : typed, recorder);
}

/** Runs a check, and reports an object that is malformed, so that it does not hide the others in its file. */
function reportingMalformed(located: Located, { recorder }: DocumentCheck, run: () => void): void {
  try {
    run();
  } catch (error) {
    if (!(error instanceof ShapeProblem)) throw error;
    const { value, file, origin } = located;
    if (origin === 'as written')
      recorder.scan.report.errors.push({ file, line: located.lineOf(error.path), message: error.message });
    if (isFields(value) && value.kind === 'Secret' && meansSecret(value))
      checkPartialSecret({ ...located, value }, recorder);
  }
}

/** Taking it for another tool's is a guess, so it is not passed over in silence if that could matter. */
function checkOtherTool(document: Located, { onOtherTool, recorder, root }: DocumentCheck): void {
  if (HOST_VARIABLES.test(relative(root, document.file))) {
    checkSettings(fieldSettings(document), FILE_KIND, looseMetadata({}), recorder);
    return;
  }
  for (const { located, settings } of helmValueSettings(document)) {
    const found = settings.find((setting) => credentialsOf(setting).length > 0);
    if (found) onOtherTool(located.lineOf(found.path));
  }
}

function checkValues(values: Located, recorder: Recorder): void {
  checkSettings(helmValueSettings(values), HELM_VALUES_KIND, looseMetadata({}), recorder);
  recorder.doubts?.unfollowed.noteValues(values.value, values.file);
}

function checkJsonPatch(patch: Located<unknown[]>, recorder: Recorder): void {
  checkSettings(jsonPatchSettings(patch), PATCH_KIND, looseMetadata({}), recorder);
  recorder.doubts?.unfollowed.notePatch(patch);
}

export function checkDocument(document: Located, check: DocumentCheck): void {
  const { value } = document;
  const { recorder } = check;
  recorder.doubts?.unfollowed.noteDocument(document);
  const kustomization = document.origin === 'rendered' ? undefined : kustomizationIn(document);
  const objects = kustomization ? [] : [...objectsIn(document)];
  if (kustomization) reportingMalformed(document, check, () => checkKustomization(kustomization, check));
  else if (objects.length === 0 && check.isValues(value)) checkValues(document, recorder);
  else if (isJsonPatch(value)) checkJsonPatch({ ...document, value }, recorder);
  else if (objects.length === 0 && (isFields(value) || Array.isArray(value))) checkOtherTool(document, check);
  for (const object of objects) reportingMalformed(object, check, () => checkObject(object, check));

  if (!check.mentions.secret) return;
  for (const outer of objects.length > 0 ? objects : [document])
    for (const secret of secretsIn(outer)) checkSecret(withoutCopiedValues(secret, outer.value), false, recorder);
}
