import { type Command, InvalidArgumentError } from 'commander';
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

export function objectName(text: string): ObjectName {
  const [, namespace, name] = /^([a-z0-9][-a-z0-9]*)\/([a-z0-9][-a-z0-9.]*)$/.exec(text) ?? [];
  if (namespace === undefined || name === undefined) throw new InvalidArgumentError('Expected NAMESPACE/NAME.');
  return { namespace, name };
}

/** A time with its zone, or a duration back from now. */
export function moment(text: string): number {
  const ago = parseDuration(text);
  const instant =
    ago === undefined ? /^\d{4}-\d\d-\d\d[T ].*(?:Z|[+-]\d\d:?\d\d)$/i.test(text) && instantOf(text) : Date.now() - ago;
  if (!instant)
    throw new InvalidArgumentError(
      'Expected a time with its zone, such as 2027-01-15T09:30:00Z, or a duration ago, such as 10m.',
    );
  return instant;
}
