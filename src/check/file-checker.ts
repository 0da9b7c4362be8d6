import { basename, dirname, join } from 'node:path';
import { documentsIn, type Unread } from '../repository/documents.ts';
import { secretsInPatch } from '../repository/embedded.ts';
import { chartOf, hasHelmExpression, UNRENDERED } from '../repository/helm/templates.ts';
import { envEntries, type FileUse, type NamedFile } from '../repository/kustomize/generators.ts';
import { isMarkedByName, type SopsRules, sopsStateOf } from '../repository/sops/marks.ts';
import type { Report } from '../scan/report.ts';
import { addTo, groupBy } from '../text/groups.ts';
import { decodeText } from '../text/lines.ts';
import { count } from '../text/words.ts';
import { checkDocument, checkGenerated, checkSecret, type DocumentCheck, isValuesFile } from './check-document.ts';
import { Recorder } from './recorder.ts';
import { circumstancesOf, looseMetadata, type Scope, unlistedKind } from './subjects.ts';

const FILE_KIND = unlistedKind('File', 'Cluster');

export interface FileCheckerOptions {
  /** Whether there is such a file, in the revision that is being read. */
  readonly exists: (path: string) => boolean;
  readonly tracksValues?: boolean;
  readonly sopsRules?: SopsRules;
}

/** A folder's JSON is mostly other tools' settings. */
export function isOtherJson(file: string, source: string): boolean {
  return /\.json$/i.test(file) && !source.includes('"kind"') && !isMarkedByName(file) && !source.includes('"sops"');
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

  /** For a path in `wanted`. */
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
    for (const same of groupBy(
      generators,
      (use) => `${use.generated.kind.name} ${use.as === 'env' ? '' : use.key}`,
    ).values()) {
      const [first] = same;
      let entries = first?.as === 'value' ? [{ key: first.key, value: bytes, line: 1 }] : envEntries(bytes);
      for (const [index, { generated }] of same.entries()) {
        const findings = checkGenerated(generated, entries, path, this.recorder);
        // Another generator adds something only if this one was let off, and only about the same keys.
        if (findings.every(({ allowlisted, wouldDeny }) => allowlisted === undefined && !wouldDeny)) break;
        const flagged = new Set(index === 0 ? findings.flatMap(({ keys = [] }) => keys) : []);
        if (index === 0) entries = entries.filter(({ key }) => flagged.has(key));
      }
    }
  }

  #checkDocuments(file: string, source: string, isValues: boolean): void {
    const { report, recorder } = this;
    const { exists } = this.#options;
    const chart = source.includes('{{') ? chartOf(file, exists) : undefined;
    const said = new Set<Unread['reason']>();
    function unread({ reason, line, message }: Omit<Unread, 'line'> & Partial<Unread>): void {
      if (reason === 'error') report.errors.push({ file, line, message });
      else if (!said.has(reason) && chart === undefined) report.notChecked.push({ file, line, message });
      said.add(reason);
    }
    const check: DocumentCheck = {
      recorder,
      mentions: {
        secret: source.includes('Secret'),
        ciphertext: source.includes('ENC['),
        helm: source.includes('{{') && hasHelmExpression(source),
      },
      want: (named) => addTo(this.wanted, named.path, named),
      onTemplate: (line) => unread({ reason: 'template', line, message: UNRENDERED }),
      isValues: () => isValues || (!/^Chart\./.test(basename(file)) && exists(join(dirname(file), 'Chart.yaml'))),
    };
    for (const document of documentsIn(source, chart !== undefined)) {
      if (!('reason' in document)) checkDocument({ ...document, file }, check);
      // In a chart, the text between two expressions need not be YAML by itself.
      else if (chart !== undefined) said.add('template');
      else unread(document.reason === 'template' ? { ...document, line: undefined } : document);
    }
    if (chart !== undefined && said.size > 0) addTo(this.templates, chart, file);
  }

  #checkSops(file: string, source: string, holdsValues: boolean): void {
    const state = sopsStateOf(file, source, this.#options.sopsRules?.marks(file), holdsValues);
    if (!state || (this.#sopsChecked.has(file) && this.#options.sopsRules)) return;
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
