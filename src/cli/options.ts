import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Assumption } from '../follow/question.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { instantOf, parseDuration } from '../text/time.ts';

export interface ClusterFlags {
  readonly kubeconfig?: string;
  readonly context?: string;
}

export function withClusterFlags(command: Command): Command {
  return command
    .option('--kubeconfig <file>', 'the kubeconfig to use, instead of $KUBECONFIG')
    .option('--context <name>', 'the kubeconfig context to use');
}

export interface SeveralClustersFlags extends ClusterFlags {
  readonly contexts?: readonly string[];
}

function contextList(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...text.split(',').map((name) => name.trim())];
}

export function withSeveralClustersFlags(command: Command): Command {
  const contexts = new Option(
    '--contexts <names>',
    'ask these contexts side by side; a list with commas, in which * is any text',
  );
  return withClusterFlags(command).addOption(contexts.argParser(contextList).conflicts('context'));
}

export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    const value = /^\d+$/.test(text) ? Number(text) : NaN;
    if (!(value >= min && value <= max))
      throw new InvalidArgumentError(`Expected a whole number from ${min} to ${max}.`);
    return value;
  };
}

export function duration(text: string): number {
  const value = parseDuration(text);
  if (value === undefined) throw new InvalidArgumentError('Expected a duration, such as 5s or 2160h.');
  return value;
}

export function repeated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

/** `shop/db` */
export const QUALIFIED_NAME = /^([a-z0-9][-a-z0-9]*)\/([a-z0-9][-a-z0-9.]*)$/;

export function objectName(text: string): ObjectName {
  const [, namespace, name] = QUALIFIED_NAME.exec(text) ?? [];
  if (namespace === undefined || name === undefined) throw new InvalidArgumentError('Expected NAMESPACE/NAME.');
  return { namespace, name };
}

/** `HelmRelease/shop`, `Secret/shop/db` */
const KIND_AND_NAME = /^([A-Za-z]\w*)\/(?:([-a-z0-9]+)\/)?([-a-z0-9.]+)$/;

export function assumptions(text: string, earlier: readonly Assumption[] = []): Assumption[] {
  const [, kind, namespace, name] = KIND_AND_NAME.exec(text) ?? [];
  if (kind === undefined || name === undefined)
    throw new InvalidArgumentError('Expected KIND/NAME, or KIND/NAMESPACE/NAME.');
  return [...earlier, { kind, namespace, name }];
}

/** `2027-01-15T09:30:00Z`, `2027-01-15 09:30+01:00` */
const TIME_WITH_ZONE = /^\d{4}-\d\d-\d\d[T ].*(?:Z|[+-]\d\d:?\d\d)$/i;

/** A time with its zone, or a duration back from now. */
export function moment(text: string): number {
  const ago = parseDuration(text);
  if (ago !== undefined) return Date.now() - ago;
  const instant = TIME_WITH_ZONE.test(text) ? instantOf(text) : undefined;
  if (!instant)
    throw new InvalidArgumentError(
      'Expected a time with its zone, such as 2027-01-15T09:30:00Z, or a duration ago, such as 10m.',
    );
  return instant;
}
