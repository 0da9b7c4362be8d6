// What the page is given. Every string in it is shown as text.

/** In order of urgency. */
export const STATUSES = ['refused', 'needs action', 'expected', 'allowlisted'] as const;
export type PageStatus = (typeof STATUSES)[number];

export const STANDINGS = ['not met', 'not proved', 'met'] as const;

export interface PageData {
  readonly command: 'audit' | 'inventory';
  /** Not everything was read, so each count is a lower bound. */
  readonly isPartial: boolean;
  readonly findings: readonly PageFinding[];
  readonly secrets: readonly PageSecret[];
}

export interface PageFinding {
  readonly status: PageStatus;
  readonly rule: string;
  readonly namespace: string;
  readonly apps: readonly string[];
  readonly object: string;
  /** The Secret that the object needs, and that does not exist. */
  readonly absent?: string;
  readonly cause: string;
  readonly fix: string;
  readonly command?: string;
  /** Why it is expected or allowlisted. */
  readonly excuse?: string;
  /** The ids of the Secrets that it concerns. */
  readonly secrets: readonly string[];
}

export interface PageUser {
  readonly title: string;
  readonly how: string;
  readonly isSure: boolean;
}

export interface PageSecret {
  /** NAMESPACE/NAME, with a number if the name is withheld. */
  readonly id: string;
  readonly namespace: string;
  readonly name: string;
  readonly type: string;
  readonly origin: string;
  /** The stores and generators that its producers read. */
  readonly stores: readonly string[];
  /** What writes it. */
  readonly producers: readonly string[];
  /** Its own, and those that make or use it. */
  readonly apps: readonly string[];
  readonly keys: readonly string[];
  readonly changed?: string;
  readonly expiry?: { readonly day: string; readonly state: 'expired' | 'soon' | 'later' };
  readonly protection?: string;
  readonly standing?: (typeof STANDINGS)[number];
  readonly reason?: string;
  /** The ids of the Secrets that it is marked as a copy of, and of its own marked copies. */
  readonly sources: readonly string[];
  readonly copies: readonly string[];
  readonly users: readonly PageUser[];
}
