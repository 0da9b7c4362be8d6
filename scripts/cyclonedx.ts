import manifest from '../package.json' with { type: 'json' };
import type { BundledPackage } from './bundled-packages.ts';

function componentOf(
  type: string,
  { name, version, license }: Omit<BundledPackage, 'folder'>,
): Record<string, unknown> {
  const purl = `pkg:npm/${name.split('/').map(encodeURIComponent).join('/')}@${encodeURIComponent(version)}`;
  return { type, 'bom-ref': purl, name, version, purl, licenses: license && [{ expression: license }] };
}

/**
 * A CycloneDX list of the packages. A scanner needs it, since a bundle has no package.json for each.
 * It has no time and no serial number, so that two builds of one commit are the same.
 */
export function cycloneDxOf(packages: readonly BundledPackage[]): string {
  const program = componentOf('application', manifest);
  const components = packages.map((one) => componentOf('library', one));
  const list = {
    bomFormat: 'CycloneDX',
    specVersion: '1.6',
    version: 1,
    metadata: { component: program },
    components,
    dependencies: [{ ref: program.purl, dependsOn: components.map(({ purl }) => purl) }],
  };
  return `${JSON.stringify(list, null, 2)}\n`;
}
