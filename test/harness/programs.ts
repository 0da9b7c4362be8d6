import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

export const ROOT = resolve(import.meta.dirname, '../..');

/** The paths of the TypeScript files in src/, from there. */
export const sourceFiles = () =>
  readdirSync(join(ROOT, 'src'), { recursive: true }).filter((file) => /\.tsx?$/.test(file));

const CONTROL_PLANE = {
  programs: ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kubectl', 'helm'],
  packages: ['kubernetes-server=1.34.3', 'kubernetes-client=1.34.3', 'kubernetes-helm=4.2.0', 'etcd=3.4.16'],
};

export const FILE_TOOLS = {
  programs: ['kustomize', 'sops', 'age-keygen'],
  packages: ['kustomize=5.8.1', 'go-sops=3.13.1', 'age=1.3.1'],
};

export const SEALER = { programs: ['kubeseal'], packages: ['kubeseal=0.27.1'] };

export const onPath = (program) =>
  process.env.PATH.split(delimiter).some((folder) => existsSync(join(folder, program)));

/** Installs conda-forge packages once into the ignored cache, and returns the folder of their programs. */
export function install(packages) {
  const prefix = join(ROOT, '.cache', packages.join('_').replaceAll('=', '-'));
  if (!existsSync(join(prefix, 'installed'))) {
    const args = ['create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...packages];
    console.error(`Installing ${packages.join(' ')} into .cache/`);
    try {
      execFileSync('micromamba', args, { stdio: ['ignore', 'ignore', 'inherit'] });
    } catch {
      throw new Error(`Could not install ${packages.join(' ')}. Install micromamba, or put those programs on PATH.`);
    }
    writeFileSync(join(prefix, 'installed'), '');
  }
  return join(prefix, 'bin');
}

/** Makes sure that programs are on this process's PATH. */
export function provide({ programs, packages } = CONTROL_PLANE) {
  if (!programs.every(onPath)) process.env.PATH = install(packages) + delimiter + process.env.PATH;
}

export const SCANNER = { programs: ['syft'], packages: ['syft=1.44.0'] };

export const HOOK_TOOLS = { programs: ['pre-commit'], packages: ['pre-commit=4.7'] };
