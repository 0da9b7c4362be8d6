import { effectiveChain } from '../encryption/configuration.ts';
import { titleOf } from '../encryption/file-finding.ts';
import { loadConfiguration, loadValidConfiguration } from '../encryption/load.ts';
import { peerFindings, stepFindings } from '../encryption/transition.ts';
import { weaknesses } from '../encryption/weaknesses.ts';
import { count, printable } from '../text/words.ts';
import { printResult, type ResultFlags } from './output.ts';

export interface EncryptionCheckFlags extends ResultFlags {
  readonly previous?: string;
  readonly peer?: string[];
  readonly failOn: 'deny' | 'warn' | 'record';
}

export function run(file: string, flags: EncryptionCheckFlags): void {
  const { configuration, faults, lineOf } = loadConfiguration(file);
  const fileFindings = configuration
    ? [
        ...weaknesses(configuration),
        ...(flags.previous === undefined ? [] : stepFindings(configuration, loadValidConfiguration(flags.previous))),
        ...(flags.peer ?? []).flatMap((peer) => peerFindings(configuration, loadValidConfiguration(peer), peer)),
      ]
    : faults;
  const findings = fileFindings.map(({ path, ...finding }) => ({ ...finding, file, line: lineOf(path) }));
  const errors = findings.filter(({ action }) => action === 'deny').length;
  const [writer] = configuration ? effectiveChain(configuration, 'secrets') : [];
  const verdict = writer ? `Secrets are written with ${titleOf(writer)}.` : 'The API server would refuse this file.';
  printResult(flags, {
    json: { valid: configuration !== undefined, findings },
    lines: [
      ...findings.map(
        ({ line, action, rule, message }) =>
          `${printable(file)}:${line}: ${action === 'deny' ? 'error' : 'advice'} [${rule}] ${message}`,
      ),
      `${count(errors, 'error')}. ${verdict}`,
    ],
  });
  if (errors > 0 || (flags.failOn !== 'deny' && findings.length > 0)) process.exitCode = 1;
}
