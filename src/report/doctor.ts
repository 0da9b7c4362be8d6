import type { Rendered } from './layout.ts';

/** `unknown`: it could not be checked, which is never taken for healthy. */
export type DiagnosisStatus = 'ok' | 'warn' | 'fail' | 'unknown';

export interface Diagnosis {
  readonly check: string;
  readonly status: DiagnosisStatus;
  readonly message: string;
  readonly fix?: string;
}

const STATUS_WIDTH = 9;

function line({ status, check, message, fix }: Diagnosis): string {
  return `${status.padEnd(STATUS_WIDTH)}${check}: ${message}${fix === undefined ? '' : `\n${' '.repeat(STATUS_WIDTH)}${fix}`}`;
}

export function renderDiagnoses(checks: readonly Diagnosis[]): Rendered {
  return { json: { checks }, lines: checks.map(line) };
}
