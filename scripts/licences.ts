import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The licence of each package that some of these files belong to. */
export function licencesOf(files: readonly string[]): string {
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const texts = [...folders].sort().map((folder) => {
    const manifest: Record<string, unknown> = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const notices = readdirSync(folder).filter((name) => /^(?:licen[cs]e|copying|notice)/i.test(name));
    const { name, version, license = 'see below' } = manifest;
    if (notices.length === 0 && manifest.license === undefined) throw new Error(`${folder} states no licence.`);
    return [
      `${String(name)} ${String(version)} (${String(license)})`,
      ...notices.map((notice) => readFileSync(join(folder, notice), 'utf8').trim()),
    ].join('\n\n');
  });
  return `${texts.join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}
