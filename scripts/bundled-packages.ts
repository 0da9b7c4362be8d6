import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Metafile } from 'esbuild';

export interface BundledPackage {
  readonly folder: string;
  readonly name: string;
  readonly version: string;
  /** An SPDX expression, if its package.json has one. */
  readonly license?: string;
}

/** `node_modules/@scope/name`, `node_modules/outer/node_modules/inner` */
const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;

function packageIn(folder: string): BundledPackage {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  return { folder, name, version, license: typeof license === 'string' ? license : undefined };
}

export const idOf = ({ name, version }: BundledPackage): string => `${name}@${version}`;

/** The packages of which some code is in the build's output: each version once, in a fixed order. */
export function bundledPackages({ outputs }: Metafile): BundledPackage[] {
  const folders = new Set<string>();
  for (const { inputs } of Object.values(outputs)) {
    for (const [file, { bytesInOutput }] of Object.entries(inputs)) {
      const folder = PACKAGE_FOLDER.exec(file)?.[0];
      if (folder !== undefined && bytesInOutput > 0) folders.add(folder);
    }
  }
  const packages = [...folders].sort().map(packageIn);
  return [...new Map(packages.map((one) => [idOf(one), one])).values()];
}
