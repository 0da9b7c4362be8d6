/** How long an exception lasts unless its author says otherwise. */
export const SUGGESTED_DAYS = 30;

/** How far ahead one may expire unless the policy says otherwise. */
export const DEFAULT_MAX_DAYS = 90;
