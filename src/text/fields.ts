export type Fields = Readonly<Record<string, unknown>>;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The mapping at a path, or an empty one. */
export function fieldsAt(value: unknown, ...path: string[]): Fields {
  let found = value;
  for (const step of path) found = isFields(found) ? found[step] : undefined;
  return isFields(found) ? found : {};
}

/** The text at a path, or an empty one. */
export function textAt(value: unknown, ...path: string[]): string {
  const found = fieldsAt(value, ...path.slice(0, -1))[path.at(-1) ?? ''];
  return typeof found === 'string' ? found : '';
}

/** The list at a path, or an empty one. */
export function listAt(value: unknown, ...path: string[]): readonly unknown[] {
  const found = fieldsAt(value, ...path.slice(0, -1))[path.at(-1) ?? ''];
  return Array.isArray(found) ? found : [];
}
