/** `unknown`: it could not be checked, which is never taken for healthy. */
export type DiagnosisStatus = 'ok' | 'warn' | 'fail' | 'unknown';

export interface Diagnosis {
  readonly check: string;
  readonly status: DiagnosisStatus;
  readonly message: string;
  readonly fix?: string;
}

export function diagnoses(check: string): Record<DiagnosisStatus, (message: string, fix?: string) => Diagnosis> {
  const of =
    (status: DiagnosisStatus) =>
    (message: string, fix?: string): Diagnosis => ({ check, status, message, fix });
  return { ok: of('ok'), warn: of('warn'), fail: of('fail'), unknown: of('unknown') };
}
