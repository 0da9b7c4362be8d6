import { count } from '../text/words.ts';
import { offlineRule } from './rule.ts';

export const sopsMismatch = offlineRule({
  id: 'sops-mismatch',
  defaultAction: 'warn',
  places: ['check'],
  takes: ['sops-file'],
  selectors: [],
  summary: 'a SOPS file is encrypted to other recipients than .sops.yaml names for it, or has lost its mac',
  explanation: `A recipient that is missing, such as the cluster, cannot decrypt the file, and one too many still can. Without its
mac, sops refuses the file; a merge conflict or an edit by hand does that. The rule needs no key. It compares age, PGP, AWS
KMS and Google KMS recipients.

Run "sops updatekeys FILE", and rotate the values if someone has lost access. Take a file without a mac back from Git.`,
  check({ hasLostMac, recipients }) {
    if (hasLostMac)
      return [
        {
          variant: 'mac',
          cause: 'it has lost its mac, so sops will refuse to decrypt it.',
          fix: 'Take the file back from Git, and edit it with sops.',
        },
      ];
    if (!recipients) return [];
    const differences = [
      ...(recipients.missing > 0
        ? [`is not encrypted to ${count(recipients.missing, 'recipient')} that .sops.yaml names for it`]
        : []),
      ...(recipients.extra > 0
        ? [`is encrypted to ${count(recipients.extra, 'recipient')} that .sops.yaml does not name for it`]
        : []),
    ];
    return [
      {
        variant: 'recipients',
        cause: `it ${differences.join(', and ')}.`,
        fix: 'Run "sops updatekeys" on it. If someone has lost access, rotate its values.',
      },
    ];
  },
});
