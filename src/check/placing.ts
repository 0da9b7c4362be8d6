// Gives a finding its file and line, and puts fingerprints in the place of its values.
import { type Finding, withRemark } from '../policy/finding.ts';
import type { Located } from '../repository/located.ts';
import type { FileLine } from '../repository/value-source.ts';
import type { Path } from '../text/words.ts';
import { fingerprintOf } from '../values/fingerprint.ts';
import { showField, showKey, WITHHELD } from '../values/names.ts';
import { placeOf } from '../values/naming.ts';
import type { ReadValue } from './found-values.ts';
import type { CheckFinding, FoundValue } from './sameness.ts';

const MAX_LINES_NAMED = 5;

/** Where a subject was read. */
export interface Whereabouts extends Located {
  /** The path of one of a Secret's keys. */
  readonly pathOfKey?: (key: string) => Path;
  /** The kustomization that generates or has built it. It goes into the namespaces that this file's output goes to. */
  readonly definedIn?: string;
}

/** Finds the place in the sources of a value that was rendered. Undefined if it is spelt out in none. */
export type Tracer = (value: ReadValue, fingerprint: string, rendered: Located) => FileLine | undefined;

function fingerprintOfRead({ key, part, isCredential }: ReadValue, { rule, variant }: Finding): string {
  return fingerprintOf(isCredential ? part.text : JSON.stringify([rule, variant, key, part.text]));
}

function lineOfKey(key: string, { lineOf, pathOfKey }: Whereabouts, inText?: number): number | undefined {
  return pathOfKey && lineOf(pathOfKey(key), inText);
}

function foundValue(value: ReadValue, finding: Finding, at: Whereabouts): FoundValue {
  const { key, part, isCredential } = value;
  const { path } = finding;
  const line = path ? at.lineOf(path, part.line) : lineOfKey(key, at, part.isInside && part.line);
  const slot = JSON.stringify([placeOf(path ?? [key]), part.setting && showField(part.setting)]);
  return { file: at.file, line, fingerprint: fingerprintOfRead(value, finding), isCredential, slot };
}

/** What a finding about a Secret's keys should add: the settings inside them, and the lines of keys that cannot be named. */
function withDetails(finding: Finding, values: readonly ReadValue[], at: Whereabouts): Finding {
  if (finding.path) return finding;
  const inside = values.filter(({ part }) => part.isInside).map(({ part }) => part.setting);
  const settings = inside.filter((name) => name !== undefined).map(showField);
  const unnamed = inside.length - settings.length;
  const detailed =
    settings.length > 0 || unnamed > 1
      ? withRemark({ ...finding, settings }, { type: 'inside', settings, unnamed })
      : finding;
  const withheld = (finding.keys ?? []).filter((key) => showKey(key) === WITHHELD).slice(0, MAX_LINES_NAMED);
  const lines = withheld.flatMap((key) => lineOfKey(key, at) ?? []);
  return lines.length === 0 ? detailed : withRemark(detailed, { type: 'withheld keys', lines });
}

/** `trace` is given for what was rendered. */
export function placed(finding: Finding, read: readonly ReadValue[], at: Whereabouts, trace?: Tracer): CheckFinding {
  const { file, sources } = at;
  const isIndirect = at.isLoose === true || at.origin === 'rendered';
  const [firstRead] = read;
  if (!firstRead) {
    const [key] = finding.keys ?? [];
    const line =
      key !== undefined && at.pathOfKey ? lineOfKey(key, at) : at.lineOf(finding.path ?? [], finding.lineInText);
    return { ...finding, file, line, isIndirect, sources };
  }
  const detailed = withDetails(finding, read, at);
  const values = read.map((value) => foundValue(value, finding, at));
  const [first] = values;
  if (!trace || !first) return { ...detailed, file, line: first?.line, values, isIndirect };
  const place = trace(firstRead, first.fingerprint, at);
  const isFromBase = at.definedIn !== undefined && place?.file !== at.definedIn;
  const traced = place
    ? { ...(isFromBase ? withRemark(detailed, { type: 'built by', file }) : detailed), ...place }
    : { ...withRemark(detailed, { type: 'untraced' }), file, line: first.line };
  return { ...traced, values: [{ ...first, file: traced.file, line: traced.line }], isIndirect };
}
