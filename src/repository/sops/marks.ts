import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { RE2JS } from 're2js';
import * as z from 'zod';
import { listOf, parseAs, text } from '../../kinds/shape.ts';
import type { SopsFile } from '../../rules/subject.ts';
import { Problem } from '../../text/problem.ts';
import { matcherOf } from '../../text/regex.ts';
import { readSettings } from '../../text/settings-file.ts';
import { parseSettings } from '../../yaml/settings.ts';
import { repositoryRoot } from '../git/root.ts';

const CONFIG = '.sops.yaml';

/** `db.sops.yaml`, `db.enc.env` */
const MARKED_NAME = /[^/\\]\.(?:sops|enc|encrypted)\.(?:ya?ml|json|env|ini)$/i;
/** The checksum that sops adds to each file that it has been run on: `mac: ENC[AES256_GCM,`, `sops_mac=ENC[AES256_GCM,` */
const MAC = /^\s*"?(?:sops_)?mac"?\s*[:=]\s*"?ENC\[AES256_GCM,/m;
/** Ciphertext that is neither that checksum nor a comment: `password: ENC[AES256_GCM,data:abc,type:str]` */
const ENCRYPTED_VALUE = /^(?!\s*"?(?:sops_)?mac"?\s*[:=]).*ENC\[AES256_GCM,(?!.*type:comment\])/m;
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

const configSchema = z.object({ creation_rules: listOf(z.object({ path_regex: text })) });

/** A `.sops.yaml`: its folder, and the `path_regex` of each of its rules. */
interface Config {
  readonly folder: string;
  readonly patterns: readonly RE2JS[];
}

export const isMarkedByName = (file: string): boolean => MARKED_NAME.test(file);

/** Finds the `.sops.yaml` above each file, as sops does. */
export class SopsRules {
  /** The config that applies in each folder. */
  readonly #byFolder = new Map<string, Config | undefined>();
  readonly #onError: (file: string, error: unknown) => void;

  constructor(onError: (file: string, error: unknown) => void) {
    this.#onError = onError;
  }

  /** How a rule matches a file, if one does. `broadly`: the rule matches ordinary manifests in that folder too. */
  marks(file: string): 'by name' | 'broadly' | undefined {
    const config = this.#configFor(resolve(dirname(file)));
    if (!config || basename(file) === CONFIG) return undefined;
    const path = relative(config.folder, resolve(file));
    const pattern = config.patterns.find((one) => one.matcher(path).find());
    if (!pattern) return undefined;
    return ORDINARY_NAMES.some((name) => pattern.matcher(join(dirname(path), name)).find()) ? 'broadly' : 'by name';
  }

  #configFor(folder: string): Config | undefined {
    if (!this.#byFolder.has(folder)) this.#byFolder.set(folder, this.#findConfig(folder));
    return this.#byFolder.get(folder);
  }

  /** The search ends at the root of the repository. */
  #findConfig(folder: string): Config | undefined {
    const file = join(folder, CONFIG);
    if (existsSync(file)) return { folder, patterns: this.#patternsIn(file) };
    const isTop = dirname(folder) === folder || repositoryRoot(folder) === folder;
    return isTop ? undefined : this.#configFor(dirname(folder));
  }

  #patternsIn(file: string): RE2JS[] {
    try {
      const { creation_rules: rules } = parseAs(
        configSchema,
        parseSettings(readSettings(file), file).value ?? {},
        CONFIG,
      );
      // Go's syntax, in linear time. A rule without a pattern takes in everything, and so marks nothing.
      return rules
        .filter(({ path_regex: pattern }) => pattern !== '')
        .map(({ path_regex: pattern }) => RE2JS.compile(pattern));
    } catch (error) {
      this.#onError(
        relative('.', file),
        error instanceof Problem ? error : new Problem('a path_regex is no regular expression'),
      );
      return [];
    }
  }
}

/** `holdsValues`: a rule found a Secret's value or a credential in it. Undefined if nothing asks for SOPS. */
export function sopsStateOf(
  file: string,
  source: string,
  mark: ReturnType<SopsRules['marks']>,
  holdsValues: boolean,
): Pick<SopsFile, 'markedBy' | 'state'> | undefined {
  if (source.includes('ENC[AES256_GCM,') && MAC.test(source)) {
    const isEncrypted = ENCRYPTED_VALUE.test(source) || ONLY_SOPS_SECTION.test(source);
    return { markedBy: 'its sops section', state: isEncrypted ? 'encrypted' : 'matched nothing' };
  }
  const byName = isMarkedByName(file);
  const byRule = mark === 'by name' || (mark === 'broadly' && holdsValues);
  if (!byName && !byRule) return undefined;
  if (source.trim() === '' || (!holdsValues && isForAnotherTool(source))) return undefined;
  return { markedBy: byName ? 'its name' : '.sops.yaml', state: 'plain' };
}
