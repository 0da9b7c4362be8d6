import { reaches, type Report, type ReportedFinding, type Threshold } from '../scan/report.ts';
import type { Unchecked } from '../text/unchecked.ts';
import { printable } from '../text/words.ts';
import { describePolicy } from './policy.ts';
import { objectOf, sentenceOf, summaryOf, whereOf, whyUnchecked } from './wording.ts';

const ENTITIES: Record<string, string> = { '<': '&lt;', '>': '&gt;', '&': '&amp;', '"': '&quot;', "'": '&apos;' };

function xml(text: string): string {
  return printable(text).replace(/[<>&"']/g, (character) => ENTITIES[character] ?? '');
}

function testCase(group: string, name: string, body: string): string {
  return `    <testcase classname="${xml(group)}" name="${xml(name)}">${body}</testcase>`;
}

/** A finding is a failure when it would fail the command, and otherwise a passing case that carries the message. */
export function junit(report: Report, threshold: Threshold): string {
  const findingCase = (finding: ReportedFinding): string => {
    const message = xml(sentenceOf(finding));
    const where = whereOf({ ...finding, resource: finding.namespace });
    const body = reaches(finding, threshold)
      ? `<failure type="${finding.rule}" message="${message}">${xml(where)}: ${message}</failure>`
      : `<system-out>${finding.action}: ${message}</system-out>`;
    return testCase(finding.file ?? finding.namespace, `${finding.rule}: ${objectOf(finding)}`, body);
  };
  const uncheckedCase = (element: string, name: string) => (unchecked: Unchecked) =>
    testCase(whereOf(unchecked), name, `<${element} message="${xml(whyUnchecked(unchecked))}"/>`);

  const cases = [
    ...report.findings.map(findingCase),
    ...report.errors.map(uncheckedCase('error', 'could not be read')),
    ...report.notChecked.map(uncheckedCase('skipped', 'not checked')),
  ];
  // Many CI systems take a report without cases for a failure.
  if (cases.length === 0) cases.push(testCase('secretgate', summaryOf(report), ''));
  const failures = report.findings.filter((finding) => reaches(finding, threshold)).length;
  const totals = `tests="${cases.length}" failures="${failures}" errors="${report.errors.length}"`;
  return `<?xml version="1.0" encoding="UTF-8"?>
<testsuites ${totals}>
  <testsuite name="secretgate ${report.command}" ${totals} skipped="${report.notChecked.length}">
    <properties><property name="policy" value="${xml(describePolicy(report.policy))}"/></properties>
${cases.join('\n')}
  </testsuite>
</testsuites>`;
}
