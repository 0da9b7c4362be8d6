import { createHash } from 'node:crypto';
import { literalValues } from '../kinds/secret.ts';
import type { SecretException } from '../kinds/secret-exception.ts';
import { type Finding, identityOf, SEVERITY, withRemark } from '../policy/finding.ts';
import { judge } from '../policy/judge.ts';
import type { Located } from '../repository/located.ts';
import { RULES } from '../rules/index.ts';
import type { ObjectSubject } from '../rules/subject.ts';
import type { ReportedFinding } from '../scan/report.ts';
import { Scan } from '../scan/scan.ts';
import { showKey, WITHHELD } from '../values/names.ts';
import type { Scope } from './subjects.ts';

const MAX_LINES_NAMED = 5;

/** A finding about a value, when findings are compared between revisions. The digest goes into no report. */
export interface ValueFinding extends ReportedFinding {
  readonly valueDigest?: string;
}

/** Judges subjects, and gives each finding its place in a file. */
export class Recorder {
  readonly scan: Scan;
  readonly scope: Scope;
  /** The SecretExceptions that stand in the checked files. */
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

  /** Notes a finding, and says whether it is more severe than all that has been reported for its place in the sources. */
  #isNewInSources(finding: ValueFinding): boolean {
    const severity = SEVERITY[finding.action];
    let isNew = true;
    for (const place of placesInSources(finding)) {
      const before = this.#inSources?.get(place);
      if (before !== undefined && before >= severity) isNew = false;
      else this.#inSources?.set(place, severity);
    }
    return isNew;
  }

  /**
   * `lineOfKey` finds a key of a Secret. A subject that `isObject` is counted and goes into the inventory;
   * the others are parts of an object, or what could be read of one.
   */
  record(
    subject: ObjectSubject,
    located: Located & { readonly definedIn?: string },
    isObject: boolean,
    lineOfKey: (key: string) => number | undefined = () => undefined,
  ): ValueFinding[] {
    const digestOf = this.#tracksValues ? digester(subject) : undefined;
    const eachKey = this.#tracksValues || located.origin === 'hidden';
    const findings = this.#asBuilt(subject, located.definedIn ?? located.file, isObject)
      .map((built) => judge(built, this.scope.policy, RULES, eachKey))
      .reduce((one, other) => (isStricter(other, one) ? other : one))
      .map((finding) => ({ ...placed(finding, located, lineOfKey), valueDigest: digestOf?.(finding) }))
      .filter((finding) => (this.#inSources ? this.#isNewInSources(finding) : this.#isNew(finding, lineOfKey)))
      .map((finding) => (located.origin === 'hidden' ? withRemark(finding, { type: 'hidden' }) : finding));
    this.#findingsWithKeys += findings.filter(({ keys }) => keys).length;
    if (isObject) this.scan.add(subject, findings, located);
    else this.scan.addPart(findings);
    return findings;
  }

  /** The subject in each namespace that kustomize builds it into. A Secret inside another object keeps its own. */
  #asBuilt(subject: ObjectSubject, file: string, isObject: boolean): ObjectSubject[] {
    const isEmbedded = subject.type === 'write' && !isObject && subject.builtName === undefined;
    const stays = isEmbedded || subject.kind.scope === 'Cluster' || this.#inSources !== undefined;
    const namespaces = stays ? [] : (this.scope.builtInto?.(file) ?? []);
    if (namespaces.length === 0) return [subject];
    return namespaces.map((namespace) => movedTo(namespace || subject.metadata.namespace, subject));
  }

  /** Notes a finding, and says whether it is about a key or a line that this file has not been reported for. */
  #isNew(finding: ValueFinding, lineOfKey: (key: string) => number | undefined): boolean {
    const { keys, line, path } = finding;
    const parts =
      keys && !path
        ? keys.map((key) => `${identityOf({ ...finding, keys: [key] })} ${lineOfKey(key)}`)
        : [`${identityOf(finding)} ${line}`];
    const unreported = parts.filter((part) => !this.#reported.has(part));
    for (const part of unreported) this.#reported.add(part);
    return unreported.length > 0;
  }
}

/** A rendering changes an object's name and may change a key's, so there a finding is known by its line, or by its file and key. */
function placesInSources({ rule, file = '', line, keys }: ValueFinding): string[] {
  if (!keys) return [`${file} ${rule}`];
  // What could not be traced to a line is put on the first, where only the keys tell findings apart.
  const byLine = line === 1 ? `${file}:1 ${keys.join()}` : `${file}:${line}`;
  return [byLine, ...keys.map((key) => `${file} ${key}`)];
}

function movedTo<Moved extends ObjectSubject>(namespace: string, subject: Moved): Moved {
  return { ...subject, metadata: { ...subject.metadata, namespace } };
}

/** Whether one build of an object has more denials than another; if equally many, more warnings; and so on. */
function isStricter(findings: readonly Finding[], than: readonly Finding[]): boolean {
  for (const action of ['deny', 'warn', 'record']) {
    const has = (finding: Finding): boolean => finding.action === action;
    const surplus = findings.filter(has).length - than.filter(has).length;
    if (surplus !== 0) return surplus > 0;
  }
  return false;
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
    .slice(0, MAX_LINES_NAMED)
    .flatMap((key) => lineOfKey(key) ?? []);
  const remarked = lines.length === 0 ? finding : withRemark(finding, { type: 'withheld keys', lines });
  return { ...remarked, file, line: lineOfKey(keys[0]) };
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
