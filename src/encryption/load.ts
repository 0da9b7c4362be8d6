import { ShapeProblem } from '../objects/fields.ts';
import { Problem } from '../problem.ts';
import { printable } from '../text.ts';
import { parseSettings, readSettings, type Settings } from '../yaml/settings-file.ts';
import { type Configuration, configurationSchema } from './configuration.ts';
import { error, type Remark } from './remark.ts';
import { invalidities } from './validity.ts';

export interface Loaded {
  /** Absent if the API server would refuse it, and then `faults` says why. */
  readonly configuration?: Configuration;
  readonly faults: readonly Remark[];
  readonly lineOf: Settings['lineOf'];
}

export function loadConfiguration(file: string): Loaded {
  const { value, lineOf } = parseSettings(readSettings(file), file);
  const parsed = configurationSchema.safeParse(value);
  const faults = parsed.success
    ? invalidities(parsed.data)
    : parsed.error.issues.map((issue) =>
        error('invalid', issue.path, new ShapeProblem('EncryptionConfiguration', issue, []).message),
      );
  return { configuration: faults.length === 0 ? parsed.data : undefined, faults, lineOf };
}

/** For a file that is only compared with: nothing can be concluded from an invalid one. */
export function loadValidConfiguration(file: string): Configuration {
  const {
    configuration,
    faults: [fault],
    lineOf,
  } = loadConfiguration(file);
  if (!configuration) throw new Problem(`${printable(file)}:${lineOf(fault?.path ?? [])}: ${fault?.message ?? ''}`);
  return configuration;
}
