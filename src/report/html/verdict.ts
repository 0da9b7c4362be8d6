import { SECRET } from '../../kinds/secret.ts';
import { isDoubtful } from '../../policy/origin.ts';
import type { Report, Threshold } from '../../scan/report.ts';
import { countRefused, triageOf } from '../../scan/triage.ts';
import type { Survey } from '../../survey/survey.ts';
import { count } from '../../text/words.ts';
import type { PageData, PageSecret } from './app/page-data.ts';

/** The page's first sentence. It is about all that was read, whatever the reader has narrowed the page to. */
export interface Verdict {
  readonly words: string;
  readonly tone: 'bad' | 'doubtful' | 'good' | 'plain';
}

function auditVerdict({ findings }: Report, failOn: Threshold): Verdict {
  const refused = countRefused(findings);
  const needing = findings.filter((finding) => triageOf(finding, failOn) === 'needs action').length;
  const action = `${count(needing, refused > 0 ? 'other finding' : 'finding')} ${needing === 1 ? 'needs' : 'need'} action`;
  if (refused > 0)
    return {
      words: `enforcing would refuse ${count(refused, 'Secret')}${needing > 0 ? `, and ${action}` : ''}`,
      tone: 'bad',
    };
  if (needing > 0) return { words: `enforcing would refuse nothing, but ${action}`, tone: 'doubtful' };
  return { words: 'enforcing would refuse nothing, and no finding needs action', tone: 'good' };
}

function inventoryVerdict(secrets: readonly PageSecret[]): Verdict {
  const having = (standing: PageSecret['standing']): number =>
    secrets.filter((secret) => secret.standing === standing).length;
  const [met, unmet, unproved] = [having('met'), having('not met'), having('not proved')];
  const required = met + unmet + unproved;
  if (required === 0)
    return { words: `${count(secrets.length, 'Secret')}, and no requirement applies to any`, tone: 'plain' };
  const words = `requirements are met by ${met} of the ${count(required, 'Secret')} that they apply to`;
  if (met === required) return { words, tone: 'good' };
  return { words: `${words}: ${unmet} not met, ${unproved} not proved`, tone: unmet > 0 ? 'bad' : 'doubtful' };
}

export function verdictOn(
  { command, secrets, isPartial }: PageData,
  { report, inventory }: Survey,
  failOn: Threshold,
): Verdict {
  if (secrets.length === 0 && !inventory.isComplete(SECRET))
    return { words: 'Incomplete: the Secrets could not be read, so there is no verdict.', tone: 'doubtful' };
  const { words, tone } = command === 'audit' ? auditVerdict(report, failOn) : inventoryVerdict(secrets);
  const unsure = tone === 'bad' ? tone : 'doubtful';
  if (isPartial) return { words: `Incomplete: not everything could be read. In the rest, ${words}.`, tone: unsure };
  if (isDoubtful(report.policy))
    return {
      words: `Incomplete: the policy could not be read in full. By what was used instead, ${words}.`,
      tone: unsure,
    };
  if (secrets.length === 0 && report.findings.length === 0) return { words: 'There is no Secret here.', tone: 'plain' };
  return { words: `${words.charAt(0).toUpperCase()}${words.slice(1)}.`, tone };
}
