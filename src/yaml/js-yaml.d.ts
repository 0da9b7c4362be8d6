import type { Type } from 'js-yaml';

// What the library has and its published types lack.
declare module 'js-yaml' {
  export const types: Record<'null' | 'int' | 'float' | 'merge' | 'binary', Type>;
  interface LoadOptions {
    maxDepth?: number;
    maxTotalMergeKeys?: number;
  }
}
