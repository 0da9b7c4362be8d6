import { LEVEL_LABEL, MODE_LABEL } from '../kinds/namespace.ts';
import { anyOf } from '../text/pattern.ts';
import { type Level, LEVELS } from './levels.ts';
import { type Mode, MODES, type PolicyDocument } from './schema.ts';

/** How the rules apply in one namespace. */
export interface Enforcement {
  readonly mode: Mode;
  readonly level: Level;
  /** The actions that the policy names. They override the level. */
  readonly rules: NonNullable<PolicyDocument['rules']>;
  /** An entry of `namespaceModes` matches, so no label counts. */
  readonly isListed: boolean;
}

/** What a Namespace's labels choose. */
export interface LabelChoice {
  readonly mode?: Mode;
  readonly level?: Level;
  /** The labels whose values mean nothing, and so are ignored. */
  readonly invalid?: readonly string[];
}

export type LabelFinder = (namespace: string) => LabelChoice | undefined;

/** The first entry of `namespaceModes` that matches counts, and takes from the top level what it does not set. */
export function enforcementFinder(document: PolicyDocument): (namespace: string) => Enforcement {
  const top: Enforcement = {
    mode: document.mode ?? 'enforce',
    level: document.level ?? 'baseline',
    rules: document.rules ?? {},
    isListed: false,
  };
  const entries = (document.namespaceModes ?? []).map(({ namespaces, mode = top.mode, level = top.level, rules }) => ({
    matches: anyOf(namespaces),
    enforcement: { mode, level, rules: rules ? { ...top.rules, ...rules } : top.rules, isListed: true },
  }));
  return (namespace) => entries.find(({ matches }) => matches(namespace))?.enforcement ?? top;
}

/** Undefined if a Namespace has neither label. */
export function choiceOf(labels: ReadonlyMap<string, string>): LabelChoice | undefined {
  if (!labels.has(MODE_LABEL) && !labels.has(LEVEL_LABEL)) return undefined;
  const mode = MODES.find((one) => one === labels.get(MODE_LABEL));
  const level = LEVELS.find((one) => one === labels.get(LEVEL_LABEL));
  const unmatched = [...(mode ? [] : [MODE_LABEL]), ...(level ? [] : [LEVEL_LABEL])];
  return { mode, level, invalid: unmatched.filter((label) => labels.has(label)) };
}

export function withChoice(written: Enforcement, choice: LabelChoice | undefined): Enforcement {
  if (!choice || written.isListed) return written;
  return { ...written, mode: choice.mode ?? written.mode, level: choice.level ?? written.level };
}

/** The part of a choice that asks for less than the policy does. Undefined if there is none. */
export function looseningOf(written: Enforcement, choice: LabelChoice): LabelChoice | undefined {
  const chosen = withChoice(written, choice);
  const mode = written.mode === 'enforce' && chosen.mode === 'warn' ? chosen.mode : undefined;
  const level = written.level === 'strict' && chosen.level === 'baseline' ? chosen.level : undefined;
  return (mode ?? level) ? { mode, level } : undefined;
}

/** The most that any of several choices asks for, and nothing that could loosen. */
export function tighteningOf(choices: readonly LabelChoice[]): LabelChoice {
  return {
    mode: choices.some(({ mode }) => mode === 'enforce') ? 'enforce' : undefined,
    level: choices.some(({ level }) => level === 'strict') ? 'strict' : undefined,
  };
}
