import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { BundledPackage } from './bundled-packages.ts';

/** `LICENSE`, `licence.md`, `COPYING`, `NOTICE.txt` */
const NOTICE_FILE = /^(?:licen[cs]e|copying|notice)/i;

/** The licence of each package, with the notices that it ships. */
export function licencesOf(packages: readonly BundledPackage[]): string {
  const texts = packages.map(({ folder, name, version, license }) => {
    const notices = readdirSync(folder).filter((file) => NOTICE_FILE.test(file));
    if (notices.length === 0 && license === undefined) throw new Error(`${folder} states no licence.`);
    return [
      `${name} ${version} (${license ?? 'see below'})`,
      ...notices.map((notice) => readFileSync(join(folder, notice), 'utf8').trim()),
    ].join('\n\n');
  });
  return `${texts.join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}
