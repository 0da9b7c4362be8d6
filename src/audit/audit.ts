import { refuseMissingNamespace } from '../cluster/namespaces.ts';
import type { Scan } from '../scan/scan.ts';
import { Survey, type Surveyed } from '../survey/survey.ts';
import { markExpected } from './expected.ts';

/** Reads and judges everything in a cluster, or in one namespace. */
export async function audit(of: Surveyed): Promise<Scan> {
  const survey = new Survey(of);
  const { scan } = survey;
  await survey.secrets();
  await survey.known();
  if (of.namespace !== undefined && scan.report.objects === 0) await refuseMissingNamespace(of.cluster, of.namespace);
  await survey.references();
  survey.noteUnread(true);
  await markExpected(scan.finish(), of);
  return scan;
}
