/** `unknown`: it could not be checked, which is never taken for healthy. */
export type Status = 'ok' | 'warn' | 'fail' | 'unknown';

export interface Diagnosis {
  readonly check: string;
  readonly status: Status;
  readonly message: string;
  readonly fix?: string;
}

export function diagnoses(check: string): Record<Status, (message: string, fix?: string) => Diagnosis> {
  const of =
    (status: Status) =>
    (message: string, fix?: string): Diagnosis => ({ check, status, message, fix });
  return { ok: of('ok'), warn: of('warn'), fail: of('fail'), unknown: of('unknown') };
}
