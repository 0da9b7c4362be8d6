import { ShapeProblem } from '../objects/fields.ts';
import type { Finding } from '../policy/finding.ts';
import { judge } from '../policy/judge.ts';
import type { Report } from '../report/report.ts';
import type { Subject } from '../rules/subject.ts';
import type { Locate } from '../yaml/positions.ts';
import { parseYaml, YamlProblem } from '../yaml/documents.ts';
import { generatedBy, isKustomization } from './kustomize.ts';
import { type Manifest, manifestsIn } from './objects.ts';
import { generatorSubject, type Scope, subjectOf } from './subjects.ts';
import { hasHelmExpression, isChartTemplate, looksTemplated, UNRENDERED } from './templates.ts';

interface Job {
  readonly file: string;
  readonly source: string;
  readonly scope: Scope;
  readonly report: Report;
}

function pathOf({ path, keys: [key] = [] }: Finding, subject: Subject): readonly PropertyKey[] {
  if (path || key === undefined || subject.type !== 'write') return path ?? [];
  return [subject.secret.literal.stringData.has(key) ? 'stringData' : 'data', key];
}

function checkManifest({ object, path }: Manifest, locate: Locate, { file, source, scope, report }: Job): void {
  const subject = subjectOf(object, scope);
  if (!subject) return;
  const findings = judge(subject, scope.policy);
  if (source.includes('{{') && hasHelmExpression(JSON.stringify(object))) {
    report.notChecked.push({ file, line: locate(path), message: UNRENDERED });
    // What it spells out is still worth reporting, but having nothing to report does not make it clean.
    if (findings.length === 0) return;
  }
  report.add(findings.map((finding) => ({ ...finding, file, line: locate([...path, ...pathOf(finding, subject)]) })));
}

function checkKustomization(document: unknown, index: number, locate: Locate, { file, scope, report }: Job): void {
  for (const generated of generatedBy(document, file, (path) => locate([index, ...path]))) {
    if ('message' in generated) report.notChecked.push(generated);
    else if (generated.entries.length > 0) {
      const lineOf = ({ keys }: Finding): number | undefined =>
        generated.entries.find(({ key }) => key === keys?.[0])?.line;
      const findings = judge(generatorSubject(generated, scope), scope.policy);
      report.add(findings.map((finding) => ({ ...finding, file: generated.file, line: lineOf(finding) })));
    }
  }
}

function checkDocuments(job: Job): void {
  const { file, source, report } = job;
  const { documents, locate } = parseYaml(source, 'last wins');
  /** One malformed object does not hide the others in its file. */
  const guarded = (object: unknown, path: readonly PropertyKey[], check: () => void): void => {
    try {
      check();
    } catch (error) {
      if (!(error instanceof ShapeProblem)) throw error;
      const gap = { file, line: locate([...path, ...error.path]) };
      if (hasHelmExpression(JSON.stringify(object))) report.notChecked.push({ ...gap, message: UNRENDERED });
      else report.errors.push({ ...gap, message: error.message });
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
  const { file, source, report } = job;
  try {
    if (isChartTemplate(file, source)) report.notChecked.push({ file, message: UNRENDERED });
    else checkDocuments(job);
  } catch (error) {
    if (!(error instanceof YamlProblem)) throw error;
    if (looksTemplated(source, error.line)) report.notChecked.push({ file, message: UNRENDERED });
    else report.errors.push({ file, line: error.line, message: error.message });
  }
}
