import { must, removeScratch, run, scratchFile } from '../harness/processes.ts';

/**
 * The cluster with a real node that these tests run on: the one in SECRETGATE_TEST_KUBECONFIG, which must have the image
 * SECRETGATE_TEST_IMAGE, or else a new kind cluster. They install and delete things, so $KUBECONFIG is never taken.
 */
export default async function setup({ provide: give }) {
  const { SECRETGATE_TEST_KUBECONFIG: given, SECRETGATE_TEST_IMAGE: image = 'secretgate:kind' } = process.env;
  const kubeconfig = given ?? scratchFile('');
  give('node', {
    kubeconfig,
    image,
    releasedImage: process.env.SECRETGATE_TEST_RELEASED_IMAGE ?? 'secretgate:released',
    busybox: process.env.SECRETGATE_TEST_BUSYBOX ?? 'busybox:1',
  });
  if (given) return removeScratch;

  const kind = (...args) =>
    must(run('kind', [...args, `--name=secretgate-${process.pid}`], { env: { KUBECONFIG: kubeconfig } }));
  await must(run('docker', ['build', '-t', image, '.']));
  await must(run('sh', ['-c', 'git archive 4446a93 | docker build -t secretgate:released -']));
  await kind('create', 'cluster', '--wait=3m');
  await kind('load', 'docker-image', image, 'secretgate:released');
  return () => kind('delete', 'cluster').finally(removeScratch);
}
