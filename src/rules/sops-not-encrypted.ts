import { offlineRule } from './rule.ts';

export const sopsNotEncrypted = offlineRule({
  id: 'sops-not-encrypted',
  defaultAction: 'warn',
  places: ['check'],
  takes: ['sops-file'],
  selectors: [],
  summary: 'a file that is marked for SOPS is plain, or its encrypted_regex matched nothing',
  explanation: `Such a file looks safe in a listing and in a review, and is not. A file is marked by a name such as
db.sops.yaml or db.enc.yaml, or by a path_regex in .sops.yaml. A rule that takes in every file of a folder marks only
those that hold a Secret's values or a credential. The level strict denies it.
Run "sops encrypt --in-place FILE", with an encrypted_regex that matches the file's keys, and rotate what was pushed.`,
  check({ state, markedBy }) {
    if (state === 'encrypted') return [];
    if (state === 'plain')
      return [
        {
          variant: state,
          cause: `${markedBy} marks it for SOPS, but it is plain.`,
          fix: 'Run "sops encrypt --in-place" on it. If it was ever pushed, rotate its values.',
        },
      ];
    return [
      {
        variant: state,
        cause: 'SOPS has run on it and encrypted nothing, so its encrypted_regex matches none of its keys.',
        fix: 'Decrypt it, correct encrypted_regex, and encrypt it again. If it was ever pushed, rotate its values.',
      },
    ];
  },
});
