/** Replaces Node's own report of an uncaught exception or rejection, which prints the message and every property. */
export function onCrash(handler: (error: unknown) => void): void {
  process.removeAllListeners('uncaughtException');
  process.on('uncaughtException', handler);
  process.removeAllListeners('unhandledRejection');
  process.on('unhandledRejection', handler);
}
