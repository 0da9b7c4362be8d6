import type { Finding } from '../policy/finding.ts';
import { judge } from '../policy/judge.ts';
import type { ReportedFinding } from '../report/report.ts';
import type { Subject } from '../rules/subject.ts';
import type { FilePlace, Scan } from '../scan/scan.ts';
import { ShapeProblem } from '../text/fields.ts';
import type { Locate } from '../text/yaml-positions.ts';
import { parseYaml, YamlProblem } from '../text/yaml.ts';
import { folderOf } from './kustomize-folder.ts';
import { generatedBy, isKustomization } from './kustomize.ts';
import { type Manifest, manifestsIn } from './objects.ts';
import { generatorSubject, type Scope, subjectOf } from './subjects.ts';
import { hasHelmExpression, isChartTemplate, looksTemplated, UNRENDERED } from './templates.ts';
import { atKeys } from './withheld-keys.ts';

interface Job {
  readonly file: string;
  readonly source: string;
  readonly scope: Scope;
  readonly scan: Scan;
}

function placed(finding: Finding, subject: Subject, { file, lineOf }: FilePlace): ReportedFinding {
  if (finding.path || !finding.keys || subject.type !== 'write')
    return { ...finding, file, line: lineOf(finding.path ?? []) };
  return atKeys(finding, file, (key) =>
    lineOf([subject.secret.literal.stringData.has(key) ? 'stringData' : 'data', key]),
  );
}

function checkManifest({ object, path }: Manifest, locate: Locate, { file, source, scope, scan }: Job): void {
  const subject = subjectOf(object, scope);
  if (!subject) return;
  const findings = judge(subject, scope.policy);
  if (source.includes('{{') && hasHelmExpression(JSON.stringify(object))) {
    scan.report.notChecked.push({ file, line: locate(path), message: UNRENDERED });
    // What it spells out is still worth reporting, but having nothing to report does not make it clean.
    if (findings.length === 0 && !('references' in subject && subject.references.length > 0)) return;
  }
  const lineOf: FilePlace['lineOf'] = (inner) => locate([...path, ...inner]);
  scan.add(
    subject,
    findings.map((finding) => placed(finding, subject, { file, lineOf })),
    { file, lineOf },
  );
}

function checkKustomization(document: unknown, index: number, locate: Locate, { file, scope, scan }: Job): void {
  scan.inventory.builds.note(folderOf(document, file));
  for (const generated of generatedBy(document, file, (path) => locate([index, ...path]))) {
    if ('message' in generated) scan.report.notChecked.push(generated);
    else if (generated.entries.length > 0) {
      const lineOf = (wanted: string): number | undefined => generated.entries.find(({ key }) => key === wanted)?.line;
      const subject = generatorSubject(generated, scope);
      const findings = judge(subject, scope.policy);
      scan.add(
        subject,
        findings.map((finding) => atKeys(finding, generated.file, lineOf)),
      );
    }
  }
}

function checkDocuments(job: Job): void {
  const { file, source } = job;
  const { report } = job.scan;
  const { documents, locate } = parseYaml(source, 'last wins');
  /** One malformed object does not hide the others in its file. */
  const guarded = (object: unknown, path: readonly PropertyKey[], check: () => void): void => {
    try {
      check();
    } catch (error) {
      if (!(error instanceof ShapeProblem)) throw error;
      const unchecked = { file, line: locate([...path, ...error.path]) };
      if (hasHelmExpression(JSON.stringify(object))) report.notChecked.push({ ...unchecked, message: UNRENDERED });
      else report.errors.push({ ...unchecked, message: error.message });
    }
  };
  for (const [index, document] of documents.entries()) {
    if (isKustomization(document, file))
      guarded(document, [index], () => checkKustomization(document, index, locate, job));
    else
      for (const manifest of manifestsIn(document, [index]))
        guarded(manifest.object, manifest.path, () => checkManifest(manifest, locate, job));
  }
}

/** Adds what one file's text holds to the report. */
export function checkSource(job: Job): void {
  const { file, source } = job;
  const { report } = job.scan;
  try {
    if (isChartTemplate(file, source)) report.notChecked.push({ file, message: UNRENDERED });
    else checkDocuments(job);
  } catch (error) {
    if (!(error instanceof YamlProblem)) throw error;
    if (looksTemplated(source, error.line)) report.notChecked.push({ file, message: UNRENDERED });
    else report.errors.push({ file, line: error.line, message: error.message });
  }
}
