import { FILE_TOOLS, provide, SEALER } from './programs.ts';

export default function setup(project) {
  try {
    provide();
    provide(FILE_TOOLS);
    provide(SEALER);
    project.provide('path', process.env.PATH);
  } catch (error) {
    if (process.env.CI === 'true') throw error;
    const banner = `
${'!'.repeat(100)}
SKIPPED: all of test/cluster. Nothing was tested against a real API server.
It needs etcd, kube-apiserver, kube-controller-manager, kubectl, helm, kustomize, kubeseal, sops and age.
${error.message}
${'!'.repeat(100)}`;
    console.error(banner);
    return () => console.error(banner);
  }
}
