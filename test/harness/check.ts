import { relative } from 'node:path';
import { checkPaths } from '../../src/check/check.ts';
import { scratch } from './processes.ts';
import { NOW, policyOf } from './reviews.ts';

/** Checks a folder of these files in this process. `found` has a line for each finding. */
export async function checked(files, { policy, namespace, paths = [''], exclude = [], render, ...actor } = {}) {
  const folder = scratch({ '.git/HEAD': '', ...files });
  const scope = { policy: policyOf(policy), policyFolder: folder, namespace, actor, now: NOW };
  const report = await checkPaths({ paths: paths.map((path) => `${folder}/${path}`), exclude, render }, scope);
  const where = ({ file, line }) => `${relative(folder, file)}${line ? `:${line}` : ''}`;
  return Object.assign(report, {
    found: report.findings.map((finding) => `${where(finding)} ${finding.rule}`),
    skipped: report.notChecked.map(where),
    failed: report.errors.map((error) => `${where(error)} ${error.message}`),
  });
}

/** The finding of one rule for one manifest, or undefined. */
export async function checkFinding(rule, manifest, options) {
  const { findings, failed } = await checked({ 'a.yaml': manifest }, options);
  if (failed.length > 0) throw new Error(failed.join());
  return findings.find((finding) => finding.rule === rule);
}
