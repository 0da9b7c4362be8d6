import { basename, dirname, join } from 'node:path';
import { documentsIn, type Unread } from '../repository/documents.ts';
import { secretsInPatch } from '../repository/embedded.ts';
import { chartOf, hasHelmExpression, UNRENDERED } from '../repository/helm/templates.ts';
import { isValuesFile } from '../repository/helm/values-file.ts';
import { envEntries } from '../repository/kustomize/env-file.ts';
import type { FileUse, NamedFile } from '../repository/kustomize/parts.ts';
import { isMarkedByName, type SopsRules, sopsStateOf } from '../repository/sops/marks.ts';
import type { Report } from '../scan/report.ts';
import { addTo, groupBy } from '../text/groups.ts';
import { decodeText } from '../text/lines.ts';
import { count } from '../text/words.ts';
import { checkDocument, type DocumentCheck } from './check-document.ts';
import { checkGenerated, checkSecret } from './check-values.ts';
import { Recorder, type ValueFinding } from './recorder.ts';
import { circumstancesOf, looseMetadata, type Scope, unlistedKind } from './subjects.ts';

const FILE_KIND = unlistedKind('File', 'Cluster');

export interface FileCheckerOptions {
  /** Whether there is such a file, in the revision that is being read. */
  readonly exists: (path: string) => boolean;
  readonly tracksValues?: boolean;
  readonly sopsRules?: SopsRules;
}

/** Whether a file is JSON that neither Kubernetes nor SOPS has to do with, as most JSON in a repository is. */
export function isOtherJson(file: string, source: string): boolean {
  return /\.json$/i.test(file) && !source.includes('"kind"') && !isMarkedByName(file) && !source.includes('"sops"');
}

/** Whether the policy was milder with a finding than it may be with the same one in another object. */
function isLetOff({ allowlisted, wouldDeny }: ValueFinding): boolean {
  return allowlisted !== undefined || Boolean(wouldDeny);
}

/** Judges the files of one tree, wherever their bytes come from. */
export class FileChecker {
  readonly recorder: Recorder;
  /** The files that kustomizations name. Each is read once, however many name it. */
  readonly wanted = new Map<string, NamedFile[]>();
  /** The templates of each chart, of which only the literal parts were read. */
  readonly templates = new Map<string, string[]>();
  readonly #options: FileCheckerOptions;
  readonly #sopsChecked = new Set<string>();

  constructor(scope: Scope, options: FileCheckerOptions) {
    this.recorder = new Recorder(scope, options.tracksValues ?? false);
    this.#options = options;
  }

  get report(): Report {
    return this.recorder.scan.report;
  }

  checkFile(file: string, source: string): void {
    const holdsValues = this.recorder.startFile();
    if (!/\.(?:env|ini)$/i.test(file)) this.#checkDocuments(file, source, false);
    this.#checkSops(file, source, holdsValues());
  }

  /** Judges a file of `wanted` in each of the ways in which kustomizations use it. */
  checkWanted(path: string, bytes: Buffer): void {
    const uses = (this.wanted.get(path) ?? []).map(({ use }) => use);
    const holdsValues = this.recorder.startFile();
    for (const use of uses) {
      if (use.as !== 'patch') continue;
      for (const document of documentsIn(decodeText(bytes), false)) {
        const secrets = 'reason' in document ? [] : secretsInPatch({ ...document, file: path }, use.target);
        for (const secret of secrets) checkSecret(secret, false, this.recorder);
      }
    }
    if (uses.some(({ as }) => as === 'Helm values') && !isValuesFile(path))
      this.#checkDocuments(path, decodeText(bytes), true);
    this.#checkGeneratorFile(path, bytes, uses);
    this.#checkSops(path, decodeText(bytes), holdsValues());
  }

  #checkGeneratorFile(path: string, bytes: Buffer, uses: readonly FileUse[]): void {
    const generators = uses.filter((use) => 'generated' in use);
    const byReading = groupBy(generators, (use) => `${use.generated.kind.name} ${use.as === 'env' ? '' : use.key}`);
    for (const [first, ...others] of byReading.values()) {
      if (!first) continue;
      const entries = first.as === 'value' ? [{ key: first.key, value: bytes, line: 1 }] : envEntries(bytes);
      let findings = checkGenerated(first.generated, entries, path, this.recorder);
      // Another generator that reads the file in the same way adds something only if the last was let off, and only
      // about the same keys.
      const flaggedKeys = new Set(findings.flatMap(({ keys = [] }) => keys));
      const flagged = entries.filter(({ key }) => flaggedKeys.has(key));
      for (const { generated } of others) {
        if (!findings.some(isLetOff)) break;
        findings = checkGenerated(generated, flagged, path, this.recorder);
      }
    }
  }

  #checkDocuments(file: string, source: string, isValues: boolean): void {
    const { report, recorder } = this;
    const { exists } = this.#options;
    const chart = source.includes('{{') ? chartOf(file, exists) : undefined;
    // A file is listed as not checked once for each reason. A chart's templates are listed together, in `finish`.
    const reasons = new Set<Unread['reason']>();
    function noteUnread({ reason, line, message }: Omit<Unread, 'line'> & Partial<Unread>): void {
      if (reason === 'error') report.errors.push({ file, line, message });
      else if (!reasons.has(reason) && chart === undefined) report.notChecked.push({ file, line, message });
      reasons.add(reason);
    }
    const check: DocumentCheck = {
      recorder,
      mentions: {
        secret: source.includes('Secret'),
        ciphertext: source.includes('ENC['),
        helm: source.includes('{{') && hasHelmExpression(source),
      },
      want: (named) => addTo(this.wanted, named.path, named),
      onTemplate: (line) => noteUnread({ reason: 'template', line, message: UNRENDERED }),
      isValues: () => isValues || (!basename(file).startsWith('Chart.') && exists(join(dirname(file), 'Chart.yaml'))),
    };
    for (const document of documentsIn(source, chart !== undefined)) {
      if (!('reason' in document)) checkDocument({ ...document, file }, check);
      // In a chart, the text between two expressions need not be YAML by itself.
      else if (chart !== undefined) reasons.add('template');
      else noteUnread(document.reason === 'template' ? { ...document, line: undefined } : document);
    }
    if (chart !== undefined && reasons.size > 0) addTo(this.templates, chart, file);
  }

  #checkSops(file: string, source: string, holdsValues: boolean): void {
    const state = sopsStateOf(file, source, this.#options.sopsRules?.marks(file), holdsValues);
    // In the working tree, which alone has `sopsRules`, a file may come twice. In history each time is another version.
    const isRepeat = this.#options.sopsRules !== undefined && this.#sopsChecked.has(file);
    if (!state || isRepeat) return;
    this.#sopsChecked.add(file);
    const circumstances = circumstancesOf(FILE_KIND, looseMetadata({}), file, this.recorder.scope);
    this.recorder.record(
      { ...circumstances, type: 'sops-file', ...state },
      { value: undefined, file, origin: 'as written', lineOf: () => 1 },
      false,
    );
  }

  /** Runs the second pass. */
  finish(): Report {
    for (const [file, { length }] of this.templates) {
      const message = `a chart with ${count(length, 'template')}, of which only the literal parts were read; pass --render to check its output`;
      this.report.notChecked.push({ file, message });
    }
    return this.recorder.scan.finish();
  }
}
