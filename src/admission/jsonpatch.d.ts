declare module 'jsonpatch' {
  const jsonpatch: { apply_patch(document: unknown, patch: readonly object[]): unknown };
  export default jsonpatch;
}
