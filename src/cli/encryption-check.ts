import { effectiveChain } from '../encryption/configuration.ts';
import { distributionWarning } from '../encryption/distribution.ts';
import { advice } from '../encryption/file-finding.ts';
import { loadConfiguration, loadValidConfiguration } from '../encryption/load.ts';
import { peerFindings, stepFindings } from '../encryption/transition.ts';
import { weaknesses } from '../encryption/weaknesses.ts';
import { renderEncryptionCheck } from '../report/encryption-check.ts';
import { printResult, type ResultFlags } from './output.ts';

export interface EncryptionCheckFlags extends ResultFlags {
  readonly previous?: string;
  readonly peer?: string[];
  readonly failOn: 'deny' | 'warn' | 'record';
}

export function run(file: string, flags: EncryptionCheckFlags): void {
  const { configuration, faults, lineOf } = loadConfiguration(file);
  const warning = configuration && distributionWarning(file, configuration);
  const fileFindings = configuration
    ? [
        ...(warning === undefined ? [] : [advice('owned-by-distribution', ['resources'], warning)]),
        ...weaknesses(configuration),
        ...(flags.previous === undefined ? [] : stepFindings(configuration, loadValidConfiguration(flags.previous))),
        ...(flags.peer ?? []).flatMap((peer) => peerFindings(configuration, loadValidConfiguration(peer), peer)),
      ]
    : faults;
  const findings = fileFindings.map(({ path, ...finding }) => ({ ...finding, file, line: lineOf(path) }));
  const [writer] = configuration ? effectiveChain(configuration, 'secrets') : [];
  printResult(flags, renderEncryptionCheck(findings, writer));
  if (findings.some(({ action }) => action === 'deny' || flags.failOn !== 'deny')) process.exitCode = 1;
}
