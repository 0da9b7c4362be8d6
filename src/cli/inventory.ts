import { asidesOf } from '../report/formats.ts';
import { htmlReport } from '../report/html/page.ts';
import { inventoryCsv, inventoryJson, inventoryText } from '../report/inventory.ts';
import { usingPolicy } from '../report/policy.ts';
import { uncheckedLines } from '../report/wording.ts';
import { secretRowsOf } from '../survey/survey.ts';
import { print, printAside } from './output.ts';
import { type SurveyFlags, surveyWith } from './survey.ts';

export interface InventoryFlags extends SurveyFlags {
  readonly format: 'text' | 'json' | 'csv' | 'html';
}

export async function run(flags: InventoryFlags): Promise<void> {
  const { survey, cluster } = await surveyWith(flags);
  const { report } = survey;
  const rows = secretRowsOf(survey);
  switch (flags.format) {
    case 'text':
      print(inventoryText(rows, report, Date.now()));
      printAside([...uncheckedLines(report), ...report.notes]);
      break;
    case 'csv':
      print(inventoryCsv(rows));
      printAside([...uncheckedLines(report), ...report.notes, usingPolicy(report.policy)]);
      break;
    case 'json':
      print(inventoryJson(rows, report));
      printAside(asidesOf(report, 'json'));
      break;
    case 'html':
      process.stdout.write(htmlReport(survey, { command: 'inventory', cluster: cluster.title }));
      printAside(asidesOf(report, 'html'));
  }
  if (report.incomplete) process.exitCode = 2;
}
