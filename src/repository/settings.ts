// The named values in a file that stand outside any Secret: in an object, a chart's values or a patch.
import type { Setting } from '../kinds/setting.ts';
import { settingsIn, settingsOfObject } from '../kinds/settings.ts';
import { type Fields, fieldsAt, isFields } from '../text/fields.ts';
import { isEmbeddedSecret, mentionsSecret } from './embedded.ts';
import { isUnnamed } from './jsonnet/literals.ts';
import { type Located, parseText } from './located.ts';

/** The settings of one document, whose paths start there. */
export interface SettingGroup {
  readonly located: Located;
  readonly settings: readonly Setting[];
}

/** Keys whose text is YAML with settings of its own: `values`, `patch`, `prod-values.yaml` */
const KEY_OF_YAML_TEXT = /^(?:values|valuesContent|patch)$|(?:^|[-_.])values\.ya?ml$/;

/** A Secret inside something else is judged as a Secret, so its fields are no settings. */
const isNoSecret = (fields: Fields): boolean => !isEmbeddedSecret(fields);

export function isJsonPatch(value: unknown): value is unknown[] {
  return (
    Array.isArray(value) && value.length > 0 && value.every((item) => isFields(item) && 'op' in item && 'path' in item)
  );
}

/** Each value goes by the last name in its path. What is put into `data` is judged as the target's, if that is a Secret. */
function* settingsOfPatch(operations: readonly unknown[]): Generator<Setting> {
  for (const [index, operation] of operations.entries()) {
    const { path, value } = fieldsAt(operation);
    const names = String(path)
      .split('/')
      .filter((step) => /[a-z]/i.test(step));
    const isData = names[0] === 'data' || names[0] === 'stringData';
    const isReference = names.some((name) => name.endsWith('Ref'));
    if (!isData && !isReference) yield* settingsIn(value, [index, 'value'], names.at(-1) ?? '', 'field', isNoSecret);
  }
}

/** The settings of a document that was the text of `key`. */
function settingsOfText(key: string, value: unknown): Iterable<Setting> {
  if (isJsonPatch(value)) return settingsOfPatch(value);
  if (isFields(value) && 'apiVersion' in value && 'kind' in value)
    return isNoSecret(value) ? settingsOfObject(value, isNoSecret) : [];
  return settingsIn(value, [], '', key === 'patch' ? 'field' : 'Helm value', isNoSecret);
}

/** A setting whose text is YAML gives groups of its own. The others are one group, which comes last. */
function* grouped(located: Located, all: Iterable<Setting>): Generator<SettingGroup> {
  const settings: Setting[] = [];
  for (const setting of all) {
    const mayBeYaml = KEY_OF_YAML_TEXT.test(setting.key) || mentionsSecret(setting);
    const parsed = mayBeYaml ? parseText(located, setting.path, setting.value) : undefined;
    const nested = parsed?.documents.filter(({ value }) => typeof value === 'object') ?? [];
    for (const document of nested) yield* grouped(document, settingsOfText(setting.key, document.value));
    // A script can apply a manifest that stands in it, and have credentials of its own.
    if (nested.length === 0 || parsed?.hasUnparsedPart) settings.push(setting);
  }
  if (settings.length > 0) yield { located, settings };
}

export function objectSettings(object: Located<Fields>): Iterable<SettingGroup> {
  return grouped(object, settingsOfObject(object.value, isNoSecret));
}

export function helmValueSettings(values: Located): Iterable<SettingGroup> {
  return grouped(values, settingsIn(values.value, [], '', 'Helm value', isNoSecret));
}

/** Those of a document that is neither an object nor a chart's values. */
export function fieldSettings(document: Located): Iterable<SettingGroup> {
  return grouped(document, settingsIn(document.value, [], '', 'field', isNoSecret));
}

export function jsonPatchSettings(patch: Located<readonly unknown[]>): Iterable<SettingGroup> {
  return grouped(patch, settingsOfPatch(patch.value));
}

/** An argument has no name to be judged by, and is shown under that of the nearest field. */
export function jsonnetSettings(literals: Located): Iterable<SettingGroup> {
  const settings = [...settingsIn(literals.value, [], '', 'field', isNoSecret)].map((setting) => {
    if (setting.key !== '' && !isUnnamed(setting.key)) return setting;
    return { ...setting, meaning: '', key: String(setting.path.findLast((step) => !isUnnamed(step)) ?? 'top-level') };
  });
  return grouped(literals, settings);
}
