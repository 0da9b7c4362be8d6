import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { RE2JS } from 're2js';
import * as z from 'zod';
import { listOf, parseAs, text } from '../../kinds/shape.ts';
import type { SopsFile } from '../../rules/subject.ts';
import { Problem } from '../../text/problem.ts';
import { readSettings } from '../../text/settings-file.ts';
import { parseSettings } from '../../yaml/settings.ts';

const CONFIG = '.sops.yaml';
const MARKED_NAME = /[^/\\]\.(?:sops|enc|encrypted)\.(?:ya?ml|json|env|ini)$/i;
const CIPHERTEXT = /^(?!\s*"?(?:sops_)?mac"?\s*[:=]).*ENC\[AES256_GCM,(?!.*type:comment\])/m;
const NOTHING_ELSE = /^\s*sops:\s(?![^]*\n\w)/;
const MAC = /^\s*"?(?:sops_)?mac"?\s*[:=]\s*"?ENC\[AES256_GCM,/m;

/** A pattern that takes these in too says how to encrypt, and not what. */
const ORDINARY_NAMES = ['kustomization.yaml', 'deployment.yaml', 'deployment.yml'];

const configSchema = z.object({ creation_rules: listOf(z.object({ path_regex: text })) });

export const isMarkedByName = (file: string): boolean => MARKED_NAME.test(file);

/** Finds the `.sops.yaml` above each file, as sops does. */
export class SopsRules {
  readonly #byFolder = new Map<string, { folder: string; patterns: RE2JS[] } | undefined>();
  readonly #onError: (file: string, error: unknown) => void;

  constructor(onError: (file: string, error: unknown) => void) {
    this.#onError = onError;
  }

  /** `broadly`: only as one of all the files around it. */
  marks(file: string): 'by name' | 'broadly' | undefined {
    const config = this.#configIn(resolve(dirname(file)));
    if (!config || basename(file) === CONFIG) return undefined;
    const path = relative(config.folder, resolve(file));
    const pattern = config.patterns.find((one) => one.matcher(path).find());
    if (!pattern) return undefined;
    return ORDINARY_NAMES.some((name) => pattern.matcher(join(dirname(path), name)).find()) ? 'broadly' : 'by name';
  }

  #configIn(folder: string): { folder: string; patterns: RE2JS[] } | undefined {
    if (!this.#byFolder.has(folder)) {
      const isTop = dirname(folder) === folder || existsSync(join(folder, '.git'));
      if (existsSync(join(folder, CONFIG)))
        this.#byFolder.set(folder, { folder, patterns: this.#patternsIn(join(folder, CONFIG)) });
      else this.#byFolder.set(folder, isTop ? undefined : this.#configIn(dirname(folder)));
    }
    return this.#byFolder.get(folder);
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
  if (source.includes('ENC[AES256_GCM,') && MAC.test(source))
    return {
      markedBy: 'its sops section',
      state: CIPHERTEXT.test(source) || NOTHING_ELSE.test(source) ? 'encrypted' : 'matched nothing',
    };
  const byName = isMarkedByName(file);
  if (!byName && mark !== 'by name' && !(mark === 'broadly' && holdsValues)) return undefined;
  // Other tools' ciphertext goes by such names too, and so do objects such as a SecretStore.
  const isOther = /ENC\[|\$ANSIBLE_VAULT|^kind: (?!Secret\b|SopsSecret)/m.test(source) && !holdsValues;
  return isOther || source.trim() === '' ? undefined : { markedBy: byName ? 'its name' : '.sops.yaml', state: 'plain' };
}
