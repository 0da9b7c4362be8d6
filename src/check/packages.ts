// A packaged chart is checked like a repository of its own, so that nothing in it bears on the files around it.

import { basename } from 'node:path';
import { withRemark } from '../policy/finding.ts';
import { CHART_FILE } from '../repository/helm/charts.ts';
import { treeOfPackage } from '../repository/package.ts';
import type { FileVersion, Tree } from '../repository/tree.ts';
import type { Report } from '../scan/report.ts';
import { causeOf } from '../text/problem.ts';
import type { TreeCheck } from './check-file.ts';

const TEMPLATES =
  "a packaged chart, of whose templates only the literal parts were read; check helm template's output too";

/** Nobody mends a file inside a package, so one that is broken is only listed. */
function takeOver(inner: Report, { path, commit }: FileVersion, { recorder }: TreeCheck): void {
  const { report } = recorder.scan;
  recorder.scan.addPart(
    [...inner.findings, ...inner.allowlisted].map((finding) => ({
      ...withRemark(finding, { type: 'packed' }),
      commit,
    })),
  );
  report.sawManifest ||= inner.sawManifest;
  if (inner.notChecked.some(({ reason }) => reason === 'chart'))
    report.notChecked.push({ file: path, message: TEMPLATES, reason: 'package' });
  for (const one of [...inner.errors, ...inner.notChecked]) if (one.reason !== 'chart') report.notChecked.push(one);
}

async function opened({ path, bytes }: FileVersion, { tree, recorder }: TreeCheck): Promise<Tree | undefined> {
  try {
    return await treeOfPackage(path, bytes(), tree);
  } catch (error) {
    recorder.scan.report.notChecked.push({ file: path, message: `an archive that was not opened: ${causeOf(error)}` });
    return undefined;
  }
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
    const tree = await opened(version, outer);
    if (!tree) continue;
    outer.recorder.scan.report.sawManifest ||= tree.files.some((path) => basename(path) === CHART_FILE);
    takeOver(await check(tree), version, outer);
  }
}
