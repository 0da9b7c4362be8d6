const MAX_NAME = 253;
const LISTED = 5;

/** Users' text on one line, with nothing that a terminal, a header or XML would act on. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\uFFFE\uFFFF]/gu, '?');
}

export function clip(text: string, length: number = MAX_NAME): string {
  return printable(text.length <= length ? text : `${text.slice(0, Math.max(1, length - 3))}...`);
}

export function quote(name: string): string {
  return `"${clip(name)}"`;
}

/** `key "a"`, or `keys "a", "b" and 7 more`. */
export function named(noun: string, names: readonly string[]): string {
  const more = names.length > LISTED ? ` and ${names.length - LISTED} more` : '';
  return `${noun}${names.length === 1 ? '' : 's'} ${names.slice(0, LISTED).map(quote).join(', ')}${more}`;
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

export function qualifiedName({ namespace, name }: { namespace: string; name: string }): string {
  return namespace === '' ? clip(name) : `${clip(namespace)}/${clip(name)}`;
}

/** A place in a document, as `allowlist[0].rules`. */
export function placeOf(path: readonly PropertyKey[]): string {
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${clip(String(step), 80)}`));
  return steps.join('').replace(/^\./, '');
}
