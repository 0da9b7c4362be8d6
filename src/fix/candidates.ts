// Which of the findings are about a Secret that can be converted, and what to say of the others.
import { isNamedKustomization } from '../inventory/kustomize-builds.ts';
import { SECRET } from '../kinds/secret.ts';
import { remarkOf } from '../policy/finding.ts';
import { fileTypeOf } from '../repository/file-types.ts';
import { chartOfTemplate } from '../repository/helm/charts.ts';
import { meansSecret, usesHelm } from '../repository/objects.ts';
import type { Tree } from '../repository/tree.ts';
import { plaintextOutsideSecret } from '../rules/plaintext-outside-secret.ts';
import type { ReportedFinding } from '../scan/report.ts';
import { type Fields, fieldsAt, listAt, textAt } from '../text/fields.ts';
import { groupBy } from '../text/groups.ts';
import { showName } from '../values/names.ts';
import type { PlacedDocument, ManifestFile } from './manifest-file.ts';

/** A flagged Secret that is a document of its file, or an item of a List there. */
export interface Candidate {
  readonly document: PlacedDocument;
  readonly item?: number;
  readonly object: Fields;
  readonly findings: readonly ReportedFinding[];
}

export function candidatesIn({ documents }: ManifestFile, findings: readonly ReportedFinding[]): Candidate[] {
  const ofSecrets = groupBy(
    findings.filter(({ kind }) => kind === SECRET.name),
    ({ name }) => name,
  );
  return documents.flatMap((document) => {
    const value = fieldsAt(document.parsed?.value);
    const objects =
      value.kind === 'List'
        ? listAt(value, 'items').map((one, item) => ({ object: fieldsAt(one), item }))
        : [{ object: value }];
    return objects.flatMap((candidate) => {
      const { object } = candidate;
      const namespace = textAt(object, 'metadata', 'namespace');
      const isHere = ({ line = 0, namespace: said }: ReportedFinding): boolean =>
        line >= document.firstLine &&
        line <= document.lastLine &&
        (objects.length === 1 || [said, ''].includes(namespace));
      const own = ofSecrets.get(showName(textAt(object, 'metadata', 'name')))?.filter(isHere) ?? [];
      return object.kind === SECRET.name && meansSecret(object) && !usesHelm(object) && own.length > 0
        ? [{ ...candidate, document, findings: own }]
        : [];
    });
  });
}

export function adviceFor(finding: ReportedFinding, tree: Tree): string {
  const { rule, kind, file = '' } = finding;
  if (remarkOf(finding, 'packed'))
    return 'it stands inside an archive; take it out of what that was made from, and pack it again';
  if (kind === 'File')
    return 'it stands in the text of a file; if that is a copy, delete it, or else put the value into a Secret and run fix again';
  if (rule === plaintextOutsideSecret.id)
    return "the value stands outside a Secret; move it into one, refer to that with secretKeyRef or the chart's existingSecret, and run fix again";
  if (chartOfTemplate(file, tree.has) !== undefined)
    return "it is a chart's template; have the chart take the name of an existing Secret, and convert that";
  if (isNamedKustomization(file) || fileTypeOf(file, tree.has) === undefined)
    return 'it comes from a kustomize generator or patch, or from a file that is not named as a manifest; write the Secret out as a manifest of its own, and run fix again';
  return 'it is a template, has a repeated key, or stands inside something else; make it a plain document of its own, and run fix again';
}
