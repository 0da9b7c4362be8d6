// A packaged chart is checked like a repository of its own, so that nothing in it bears on the files around it.

import { treeOfPackage } from '../repository/helm/package.ts';
import type { FileVersion, Tree } from '../repository/tree.ts';
import type { Report } from '../scan/report.ts';
import { causeOf } from '../text/problem.ts';
import type { TreeCheck } from './check-file.ts';

const TEMPLATES =
  "a packaged chart, of whose templates only the literal parts were read; check helm template's output too";

/** Nobody mends a file inside a package, so one that is broken is only listed. */
function takeOver(inner: Report, { path, commit }: FileVersion, { recorder }: TreeCheck): void {
  const { report } = recorder.scan;
  recorder.scan.addPart([...inner.findings, ...inner.allowlisted].map((finding) => ({ ...finding, commit })));
  report.sawManifest = true;
  if (inner.notChecked.some(({ reason }) => reason === 'chart'))
    report.notChecked.push({ file: path, message: TEMPLATES, reason: 'template' });
  for (const one of [...inner.errors, ...inner.notChecked]) if (one.reason !== 'chart') report.notChecked.push(one);
}

/** Judges each version of a package. `check` gives the report on a tree. */
export async function checkPackage(
  file: string,
  outer: TreeCheck,
  check: (tree: Tree) => Promise<Report>,
): Promise<void> {
  const versions: FileVersion[] = [];
  await outer.tree.read([file], (version) => versions.push(version));
  for (const version of versions) {
    try {
      const tree = await treeOfPackage(file, version.bytes(), outer.tree);
      if (tree) takeOver(await check(tree), version, outer);
    } catch (error) {
      const message = `named like a packaged chart, and not opened: ${causeOf(error)}`;
      outer.recorder.scan.report.notChecked.push({ file, message, reason: 'other source' });
    }
  }
}
