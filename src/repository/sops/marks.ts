import { basename, dirname, join, relative, resolve } from 'node:path';
import { RE2JS } from 're2js';
import * as z from 'zod';
import { listOf, parseAs, text } from '../../kinds/shape.ts';
import type { SopsFile } from '../../rules/subject.ts';
import { remembered } from '../../text/groups.ts';
import { Problem } from '../../text/problem.ts';
import { matcherOf } from '../../text/regex.ts';
import { wordList } from '../../text/words.ts';
import { parseSettings } from '../../yaml/settings.ts';
import { exists } from '../disk.ts';
import type { Tree } from '../tree.ts';
import { recipientsOfRule, differenceOfRecipients, hasSopsSection } from './recipients.ts';

const CONFIG = '.sops.yaml';

/** `db.sops.yaml`, `db.enc.env` */
const MARKED_NAME = /[^/\\]\.(?:sops|enc|encrypted)\.(?:ya?ml|json|env|ini)$/i;
/** The checksum that sops adds to each file that it has been run on: `mac: ENC[AES256_GCM,`, `sops_mac=ENC[AES256_GCM,` */
const MAC = /^[ \t]*"?(?:sops_)?mac"?\s*[:=]\s*"?ENC\[AES256_GCM,/m;
/** Ciphertext that is neither that checksum nor a comment: `password: ENC[AES256_GCM,data:abc,type:str]` */
const ENCRYPTED_VALUE = /(?<!(?:\b|sops_)mac"? ?[:=] ?"?)ENC\[AES256_GCM,(?![^[\]]*type:comment\])/;
/** A file that had nothing to encrypt: `sops:\n  version: 3.9.0` */
const ONLY_SOPS_SECTION = /^\s*sops:\s(?![^]*\n\w)/;

/** Other tools' ciphertext goes by marked names too, and so do objects that hold no value. */
const isForAnotherTool = matcherOf({
  /** `ENC[PKCS7,abc]`, `$ANSIBLE_VAULT;1.1` */
  ciphertext: /ENC\[|\$ANSIBLE_VAULT/,
  /** `kind: SecretStore` */
  otherKind: /^kind: (?!Secret\b|SopsSecret)/m,
});

/** A `path_regex` that matches even these says how to encrypt a file, and not that the file must be encrypted. */
const ORDINARY_NAMES = ['kustomization.yaml', 'deployment.yaml', 'deployment.yml'];

const configSchema = z.object({ creation_rules: listOf(z.looseObject({ path_regex: text })) });

/** A `.sops.yaml`: its folder, and its rules. */
interface Config {
  readonly folder: string;
  readonly rules: readonly CreationRule[];
}

const WAYS_TO_CHOOSE = wordList(
  'unencrypted_regex encrypted_suffix unencrypted_suffix encrypted_comment_regex unencrypted_comment_regex',
);

interface CreationRule {
  /** A rule without one takes in everything, and so marks nothing. */
  readonly pattern?: RE2JS;
  readonly recipients: readonly string[];
  /** It says which keys to encrypt, in another way than by `encrypted_regex`. */
  readonly choosesKeys: boolean;
}

export const isMarkedByName = (file: string): boolean => MARKED_NAME.test(file);

function rulesIn(file: string, bytes: Buffer): CreationRule[] {
  const { creation_rules: rules } = parseAs(configSchema, parseSettings(bytes, file).value ?? {}, CONFIG);
  try {
    // Go's syntax, in linear time.
    return rules.map((rule) => ({
      pattern: rule.path_regex === '' ? undefined : RE2JS.compile(rule.path_regex),
      recipients: recipientsOfRule(rule),
      choosesKeys: WAYS_TO_CHOOSE.some((way) => Boolean(rule[way])),
    }));
  } catch {
    throw new Problem('a path_regex is no regular expression');
  }
}

export type SopsMark = 'by name' | 'broadly';

function markBy({ folder, rules }: Config, file: string): SopsMark | undefined {
  const path = relative(folder, file);
  const pattern = rules.find((rule) => rule.pattern?.matcher(path).find())?.pattern;
  if (!pattern) return undefined;
  return ORDINARY_NAMES.some((name) => pattern.matcher(join(dirname(path), name)).find()) ? 'broadly' : 'by name';
}

/** The `.sops.yaml` files of a tree. sops takes the one above its working folder, so any above a file may be meant for it. */
export class SopsRules {
  readonly #tree: Tree;
  readonly #onError: (file: string, error: unknown) => void;
  /** By absolute folder, up to the root of the repository. */
  readonly #above = new Map<string, readonly string[]>();
  readonly #configs = new Map<string, Config | undefined>();

  constructor(tree: Tree, onError: (file: string, error: unknown) => void) {
    this.#tree = tree;
    this.#onError = onError;
  }

  /** Reads those that are above some files. */
  async loadFor(files: readonly string[]): Promise<void> {
    const folders = new Set(files.flatMap((file) => this.#foldersAbove(file)).filter((one) => !this.#configs.has(one)));
    for (const folder of folders) this.#configs.set(folder, undefined);
    const paths = [...folders].map((folder) => relative('.', join(folder, CONFIG))).filter(this.#tree.has);
    await this.#tree.read(paths, ({ path, bytes }) => {
      const folder = resolve(dirname(path));
      try {
        this.#configs.set(folder, { folder, rules: rulesIn(path, bytes()) });
      } catch (error) {
        this.#onError(path, error);
      }
    });
  }

  /** How a rule matches a file, if one does. `broadly`: the rule matches ordinary manifests in that folder too. */
  marks(file: string): SopsMark | undefined {
    if (basename(file) === CONFIG) return undefined;
    const configs = this.#foldersAbove(file).flatMap((folder) => this.#configs.get(folder) ?? []);
    const marks = configs.map((config) => markBy(config, resolve(file)));
    return marks.includes('by name') ? 'by name' : marks.find(Boolean);
  }

  /** The rule that sops would take for a file from each .sops.yaml above it, the nearest first. */
  rulesFor(file: string): (CreationRule & { folder: string })[] {
    const configs = this.#foldersAbove(file).flatMap((folder) => this.#configs.get(folder) ?? []);
    return configs.flatMap(({ folder, rules }) => {
      const rule = rules.find(({ pattern }) => pattern?.matcher(relative(folder, resolve(file))).find() ?? true);
      return rule ? [{ folder, ...rule }] : [];
    });
  }

  #foldersAbove(file: string): readonly string[] {
    return remembered(this.#above, resolve(dirname(file)), (folder) => {
      const isTop = dirname(folder) === folder || exists(join(folder, '.git'));
      return isTop ? [folder] : [folder, ...this.#foldersAbove(folder)];
    });
  }
}

/** `holdsValues`: a rule found a Secret's value or a credential in it. Undefined if nothing asks for SOPS. */
export function sopsStateOf(
  file: string,
  source: string,
  rules: SopsRules,
  holdsValues: boolean,
): Pick<SopsFile, 'markedBy' | 'state' | 'hasLostMac' | 'recipients'> | undefined {
  if (source.includes('ENC[AES256_GCM,') && MAC.test(source)) {
    const isEncrypted = ENCRYPTED_VALUE.test(source) || ONLY_SOPS_SECTION.test(source);
    const recipients = differenceOfRecipients(
      source,
      rules.rulesFor(file).map((rule) => rule.recipients),
    );
    return { markedBy: 'its sops section', state: isEncrypted ? 'encrypted' : 'matched nothing', recipients };
  }
  if (source.includes('ENC[AES256_GCM,') && hasSopsSection(source))
    return { markedBy: 'its sops section', state: 'encrypted', hasLostMac: true };
  const mark = rules.marks(file);
  const byName = isMarkedByName(file);
  const byRule = mark === 'by name' || (mark === 'broadly' && holdsValues);
  if (!byName && !byRule) return undefined;
  if (source.trim() === '' || (!holdsValues && isForAnotherTool(source))) return undefined;
  return { markedBy: byName ? 'its name' : '.sops.yaml', state: 'plain' };
}
