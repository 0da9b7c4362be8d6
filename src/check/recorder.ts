import { createHash } from 'node:crypto';
import type { SecretException } from '../kinds/secret-exception.ts';
import { literalValues } from '../kinds/secret.ts';
import { type Finding, SEVERITY } from '../policy/finding.ts';
import { judge } from '../policy/judge.ts';
import type { Located } from '../repository/located.ts';
import { RULES } from '../rules/index.ts';
import type { ObjectSubject } from '../rules/subject.ts';
import type { ReportedFinding } from '../scan/report.ts';
import { Scan } from '../scan/scan.ts';
import { showKey, WITHHELD } from '../values/names.ts';
import type { Scope } from './subjects.ts';

const HIDDEN = ' A repeated key, or a missing "---", hides this from Kubernetes, but it is in Git.';
const MAX_LINES = 5;

/** A finding about a value, when findings are compared between revisions. The digest goes into no report. */
export interface ValueFinding extends ReportedFinding {
  readonly valueDigest?: string;
}

/** Judges subjects, and gives each finding its place in a file. */
export class Recorder {
  readonly scan: Scan;
  readonly scope: Scope;
  /** Those among the files. */
  readonly exceptions: { readonly file: string; readonly exception: SecretException }[] = [];
  readonly #tracksValues: boolean;
  /** What the file at hand has been reported for, since several readings of a document may find the same. */
  #reported = new Set<string>();
  /** While renderings are judged: how severely each line has been reported already. */
  #inSources?: Map<string, number>;
  #findingsWithKeys = 0;

  constructor(scope: Scope, tracksValues: boolean) {
    this.scan = new Scan('check', scope.policy);
    this.scope = scope;
    this.#tracksValues = tracksValues;
  }

  /** Starts on another file. Returns the function that says whether a value has been found in it since. */
  startFile(): () => boolean {
    this.#reported = new Set();
    const before = this.#findingsWithKeys;
    return () => this.#findingsWithKeys > before;
  }

  /** From here on, what the files themselves have been reported for is not said again. */
  startRendered(): void {
    this.#inSources = new Map();
    for (const finding of this.scan.findings) this.#isNewInSources(finding);
  }

  /** A rendering changes an object's name and may change a key's, so a finding is known by its line or by its file and key. */
  #isNewInSources({ rule, action, file = '', line, keys }: ValueFinding): boolean {
    const marks = keys
      ? [`${file}:${line} ${line === 1 ? keys.join() : ''}`, ...keys.map((key) => `${file} ${key}`)]
      : [`${file} ${rule}`];
    const isNew = marks.every((mark) => (this.#inSources?.get(mark) ?? -1) < SEVERITY[action]);
    for (const mark of marks) this.#inSources?.set(mark, Math.max(SEVERITY[action], this.#inSources.get(mark) ?? -1));
    return isNew;
  }

  /**
   * `lineOfKey` finds a key of a Secret. Only a subject that is `whole` counts as an object and goes into the inventory;
   * the others are parts of one, or what could be read of one.
   */
  record(
    subject: ObjectSubject,
    located: Located & { readonly definedIn?: string },
    whole: boolean,
    lineOfKey: (key: string) => number | undefined = () => undefined,
  ): ValueFinding[] {
    const digestOf = this.#tracksValues ? digester(subject) : undefined;
    const eachKey = this.#tracksValues || located.origin === 'hidden';
    const findings = this.#asBuilt(subject, located.definedIn ?? located.file, whole)
      .map((built) => judge(built, this.scope.policy, RULES, eachKey))
      .reduce((one, other) => (weightOf(other) > weightOf(one) ? other : one))
      .map((finding) => ({ ...placed(finding, located, lineOfKey), valueDigest: digestOf?.(finding) }))
      .filter((finding) => (this.#inSources ? this.#isNewInSources(finding) : this.#isNew(finding, lineOfKey)))
      .map((finding) => (located.origin === 'hidden' ? { ...finding, cause: finding.cause + HIDDEN } : finding));
    this.#findingsWithKeys += findings.filter(({ keys }) => keys).length;
    if (whole) this.scan.add(subject, findings, located);
    else this.scan.addPart(findings);
    return findings;
  }

  /** The subject in each namespace that kustomize builds it into. A Secret inside another object keeps its own. */
  #asBuilt(subject: ObjectSubject, file: string, whole: boolean): ObjectSubject[] {
    const isEmbedded = subject.type === 'write' && !whole && subject.builtName === undefined;
    const stays = isEmbedded || subject.kind.scope === 'Cluster' || this.#inSources !== undefined;
    const namespaces = stays ? [] : (this.scope.builtInto?.(file) ?? []);
    if (namespaces.length === 0) return [subject];
    return namespaces.map((namespace) => movedTo(namespace || subject.metadata.namespace, subject));
  }

  #isNew(
    { rule, kind, name, keys, line, path }: ValueFinding,
    lineOfKey: (key: string) => number | undefined,
  ): boolean {
    const places = keys && !path ? keys.map((key) => `${key} ${lineOfKey(key)}`) : [`${keys?.join() ?? ''} ${line}`];
    const before = this.#reported.size;
    for (const place of places) this.#reported.add(`${rule} ${kind} ${name} ${place}`);
    return this.#reported.size > before;
  }
}

function movedTo<Moved extends ObjectSubject>(namespace: string, subject: Moved): Moved {
  return { ...subject, metadata: { ...subject.metadata, namespace } };
}

/** Of an object's builds, the one that the policy is strictest with is reported. */
function weightOf(findings: readonly Finding[]): number {
  return findings.reduce((sum, { action }) => sum + 1000 ** SEVERITY[action], 0);
}

/** Keys whose names cannot be shown are given by their lines instead. */
function placed(
  finding: Finding,
  { file, lineOf }: Located,
  lineOfKey: (key: string) => number | undefined,
): ReportedFinding {
  const { keys = [], path, lineInText } = finding;
  if (path || keys[0] === undefined) return { ...finding, file, line: lineOf(path ?? [], lineInText) };
  const lines = keys
    .filter((key) => showKey(key) === WITHHELD)
    .slice(0, MAX_LINES)
    .map(lineOfKey);
  const note =
    lines.length === 0
      ? ''
      : ` A name is withheld if it may be a value: see ${lines.length === 1 ? 'line' : 'lines'} ${lines.join(', ')}.`;
  return { ...finding, cause: finding.cause + note, file, line: lineOfKey(keys[0]) };
}

function digester(subject: ObjectSubject): (finding: Finding) => string | undefined {
  const values = new Map<unknown, string | Buffer>();
  if (subject.type === 'write') for (const [key, value] of literalValues(subject.secret)) values.set(key, value);
  if (subject.type === 'generator') for (const [key, value] of subject.values) values.set(key, value);
  if (subject.type === 'settings') for (const { path, value } of subject.settings) values.set(path, value);
  return ({ keys, path, lineInText }) => {
    const value = values.get(path ?? keys?.[0]);
    if (value === undefined) return undefined;
    // In a file of settings, a change elsewhere does not make the credential new.
    const text =
      lineInText === undefined ? value.toString('latin1') : (value.toString().split('\n')[lineInText - 1] ?? '');
    return createHash('sha256').update(text.trim()).digest('base64');
  };
}
