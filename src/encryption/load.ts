import { ShapeProblem } from '../kinds/shape.ts';
import { Problem } from '../text/problem.ts';
import { readSettings } from '../text/settings-file.ts';
import { printable } from '../text/words.ts';
import type { YamlDocument } from '../yaml/parse.ts';
import { parseSettings } from '../yaml/settings.ts';
import { configurationSchema, type EncryptionConfiguration } from './configuration.ts';
import { error, type FileFinding } from './file-finding.ts';
import { validationErrors } from './validity.ts';

export interface Loaded {
  /** Absent if the API server would refuse it, and then `faults` says why. */
  readonly configuration?: EncryptionConfiguration;
  readonly faults: readonly FileFinding[];
  readonly lineOf: YamlDocument['lineOf'];
}

export function loadConfiguration(file: string, bytes: Buffer = readSettings(file)): Loaded {
  const { value, lineOf } = parseSettings(bytes, file);
  const parsed = configurationSchema.safeParse(value);
  const faults = parsed.success
    ? validationErrors(parsed.data)
    : parsed.error.issues.map((issue) =>
        error('invalid', issue.path, new ShapeProblem('EncryptionConfiguration', issue, []).message),
      );
  return { configuration: faults.length === 0 ? parsed.data : undefined, faults, lineOf };
}

/** For a file that is only compared with: nothing can be concluded from an invalid one. */
export function loadValidConfiguration(file: string, bytes?: Buffer): EncryptionConfiguration {
  const { configuration, faults, lineOf } = loadConfiguration(file, bytes);
  if (configuration) return configuration;
  const [fault] = faults;
  throw new Problem(`${printable(file)}:${lineOf(fault?.path ?? [])}: ${fault?.message ?? ''}`);
}
