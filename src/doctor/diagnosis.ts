import type { Diagnosis, DiagnosisStatus } from '../report/doctor.ts';

export function diagnoses(check: string): Record<DiagnosisStatus, (message: string, fix?: string) => Diagnosis> {
  const withStatus =
    (status: DiagnosisStatus) =>
    (message: string, fix?: string): Diagnosis => ({ check, status, message, fix });
  return { ok: withStatus('ok'), warn: withStatus('warn'), fail: withStatus('fail'), unknown: withStatus('unknown') };
}

export const NEEDS_RIGHTS = 'Run it with the rights that the chart gives "helm test".';
