import { resolve } from 'node:path';
import { changersOn, type KustomizeFolder, mayPatch, renames } from '../inventory/kustomize-route.ts';
import { showName } from '../values/names.ts';
import { quoteName, named } from '../values/naming.ts';
import { isComposed } from '../values/placeholder.ts';
import { offlineRule } from './rule.ts';

export const sealedSecretMoved = offlineRule({
  id: 'sealed-secret-moved',
  defaultAction: 'warn',
  places: ['check'],
  takes: ['referrer'],
  selectors: [],
  summary: 'an overlay renames a SealedSecret, or moves it out of the namespace that it was sealed for',
  explanation: `The name and the namespace are a part of the encryption, so the controller can never unseal it there. The rule
needs no key, and is quiet where a patch may bring other ciphertext. The SealedSecret and the overlay, which may be a Flux
Kustomization or an Argo CD Application, must both be among the paths that are checked.

Seal it again for the name and the namespace that the overlay gives it, and keep it in that overlay.`,
  check({ referrer: { sealedFor, file, kind, metadata, references }, inventory }) {
    if (!sealedFor || file === undefined) return [];
    const route = inventory.builds.routeOf(file, ({ mayBeForeign }) => !mayBeForeign);
    const overlays = [...route.overlays, ...route.overlaysOnApply];
    const isPatch = ({ patchFiles }: KustomizeFolder): boolean => patchFiles.includes(resolve(file));
    const patchFiles = new Set(overlays.flatMap((overlay) => overlay.patchFiles));
    const isPatched =
      overlays.some(isPatch) ||
      mayPatch(route, kind.name, metadata.name) ||
      [metadata.namespace, ''].some((namespace) =>
        inventory
          .producersOf({ namespace, name: metadata.name })
          .some((other) => patchFiles.has(resolve(other.file ?? ''))),
      );
    if (isPatched) return [];
    const path = references[0]?.path;
    const fix = 'Seal it for the name and the namespace that the overlay gives it, and keep it in that overlay.';
    const elsewhere = route.namespaces.filter(
      (namespace) => ![sealedFor.namespace, ''].includes(namespace) && !isComposed(namespace),
    );
    if (sealedFor.namespace !== '' && !isComposed(sealedFor.namespace) && elsewhere.length > 0)
      return [
        {
          path,
          variant: 'moved',
          cause: `it is sealed for the namespace ${quoteName(sealedFor.namespace)}, and an overlay moves it to ${named('namespace', elsewhere, showName)}, where it cannot be unsealed.`,
          fix,
        },
      ];
    return sealedFor.ownName && changersOn(route).some(renames)
      ? [
          {
            path,
            variant: 'renamed',
            cause: 'it is sealed for its name, and an overlay gives it a prefix or a suffix, so it cannot be unsealed.',
            fix,
          },
        ]
      : [];
  },
});
