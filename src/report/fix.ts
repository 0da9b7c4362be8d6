import { isObjectName } from '../kinds/metadata.ts';
import { groupBy } from '../text/groups.ts';
import { showPath, printable, count } from '../text/words.ts';
import { showKey } from '../values/names.ts';
import { named } from '../values/naming.ts';
import { titled } from './layout.ts';

/** A value that has to be put in the store. */
export interface StoreEntry {
  readonly remoteKey: string;
  readonly property: string;
  /** It is no text, so it is stored in base64. */
  readonly isBinary: boolean;
}

export interface Converted {
  readonly file: string;
  readonly name: string;
  /** An empty one is not known. */
  readonly namespaces: readonly string[];
  readonly manifest: string;
  readonly entries: readonly StoreEntry[];
  /** The keys whose values stand in the manifest. */
  readonly keptPlain: readonly string[];
  /** The keys of the labels and annotations that overlays give it. */
  readonly addedByOverlays: readonly string[];
  /** The Flux Kustomizations that apply it and have no `spec.decryption`. */
  readonly undecrypting: readonly string[];
  /** Its manifest sets Argo CD's sync options, so that Argo CD would undo a change of those. */
  readonly hasSyncOptions: boolean;
}

export interface FixResult {
  readonly converted: Converted[];
  readonly byHand: { readonly file: string; readonly line?: number; readonly advice: string }[];
}

export type FixKind = 'sealed-secret' | 'sops' | 'external-secret';

export const manifestsOf = ({ converted }: FixResult): string =>
  converted.map(({ file, manifest }) => `---\n# ${showPath(file)}\n${manifest}`).join('');

const KEEP_ANNOTATIONS = 'argocd.argoproj.io/sync-options=Prune=false kustomize.toolkit.fluxcd.io/prune=disabled';

/** Flux takes back what kubectl writes under any other field manager. */
function annotateCommands(converted: readonly Converted[], annotations: string): string[] {
  const inShell = (namespace: string): string => (isObjectName(namespace) ? namespace : 'NAMESPACE');
  return converted.flatMap(({ name, namespaces }) =>
    namespaces.map(
      (namespace) =>
        `kubectl annotate secret ${name} -n ${inShell(namespace)} --overwrite --field-manager=flux-client-side-apply ${annotations}`,
    ),
  );
}

type Step = readonly [text: string, ...details: string[]];

function keepingSteps(converted: readonly Converted[], why: string, annotations: string): Step[] {
  const own = converted.filter(({ hasSyncOptions }) => hasSyncOptions).map(({ file }) => showPath(file));
  const first: Step[] =
    own.length > 0
      ? [
          [
            'Argo CD would undo the next step for these. First merge a change that only adds Prune=false to their sync-options:',
            ...own,
          ],
        ]
      : [];
  return [...first, [why, ...annotateCommands(converted, annotations)]];
}

/** A step about some keys of each Secret, if any has such. */
function stepAboutKeys(text: string, converted: readonly Converted[], field: 'keptPlain' | 'addedByOverlays'): Step[] {
  const details = converted
    .filter((one) => one[field].length > 0)
    .map((one) => `${one.name} (${showPath(one.file)}): ${one[field].map(printable).join(', ')}`);
  return details.length > 0 ? [[text, ...details]] : [];
}

const overlayStep = (converted: readonly Converted[]): Step[] =>
  stepAboutKeys(
    'Overlays add these labels and annotations, which will no longer reach the Secret. Put those that it needs in the template:',
    converted,
    'addedByOverlays',
  );

const STEPS: Record<FixKind, (converted: readonly Converted[]) => Step[]> = {
  'sealed-secret': (converted) => [
    ['Check that the key is that of the cluster which gets these files: kubeseal --validate < FILE'],
    ...overlayStep(converted),
    ...keepingSteps(
      converted,
      'Keep Argo CD and Flux from pruning each live Secret, and let the controller take it over:',
      `${KEEP_ANNOTATIONS} sealedsecrets.bitnami.com/managed=true`,
    ),
  ],
  'external-secret': (converted) => [
    ...stepAboutKeys(
      'These keys look like configuration, and stay in Git. If one is a credential, convert it with --all-keys instead:',
      converted,
      'keptPlain',
    ),
    ...overlayStep(converted),
    [
      'Put the present values in the store, byte for byte:',
      ...converted.flatMap(({ file, entries }) =>
        entries.map(
          ({ remoteKey, property, isBinary }) =>
            `${printable(remoteKey)}, property ${showKey(property)}${isBinary ? ', in base64' : ''} (from ${showPath(file)})`,
        ),
      ),
    ],
    [
      'The controller will overwrite the live Secret with what the store has. To try that first, apply the ExternalSecret under another name and target, and run: secretgate compare NAMESPACE/NAME NAMESPACE/TRIAL',
    ],
    ...keepingSteps(
      converted,
      'Keep Argo CD and Flux from pruning each live Secret, which the controller then takes over:',
      KEEP_ANNOTATIONS,
    ),
  ],
  sops(converted) {
    const lacking = [...new Set(converted.flatMap(({ undecrypting }) => undecrypting))];
    const which =
      lacking.length > 0
        ? `${named('Kustomization', lacking, String)} ${lacking.length === 1 ? 'lacks' : 'lack'} it`
        : 'none among these files is known to lack it';
    return [
      [
        `With Flux, the Kustomization needs spec.decryption and the private key, or it cannot apply these files: ${which}. Merge that first.`,
      ],
      [
        'Argo CD does not decrypt by itself. Set up KSOPS or another plugin first, and allowlist the app for gitops-string-data and gitops-inline-data, since the values reach the webhook plain.',
      ],
    ];
  },
};

export function fixLines({ converted, byHand }: FixResult, kind: FixKind, wasWritten: boolean): string[] {
  const byAdvice = groupBy(byHand, ({ advice }) => advice);
  const left = [...byAdvice].flatMap(([advice, same]) => [
    ...new Set(same.map(({ file, line }) => `${showPath(file)}${line === undefined ? '' : `:${line}`}`)),
    `  ${advice.charAt(0).toUpperCase()}${advice.slice(1)}.`,
  ]);
  if (converted.length === 0)
    return [
      byHand.length === 0 ? 'There is no plain Secret to convert.' : 'Nothing was converted.',
      ...titled('To do by hand', left),
    ];
  const what = `${count(converted.length, 'Secret')} in ${count(new Set(converted.map(({ file }) => file)).size, 'file')}`;
  const steps = STEPS[kind](converted).flatMap(([text, ...details], index) => [
    `${index + 1}. ${text}`,
    ...details.map((detail) => `     ${detail}`),
  ]);
  return [
    wasWritten ? `Converted ${what}.` : `Would convert ${what}. To change the files, pass --write.`,
    ...titled('To do by hand', left),
    ...titled('Before you merge', steps),
    '',
    "Once that is merged and in sync, rotate the values: the old ones are still in Git's history. This shows when they are dead:",
    '  secretgate check --history --live',
  ];
}
