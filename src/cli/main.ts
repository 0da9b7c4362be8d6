#!/usr/bin/env node
import { CommanderError } from 'commander';
import { redactError } from '../logging/redact.ts';
import { errorCode, Problem } from '../text/problem.ts';
import { onCrash } from './crash.ts';
import { program } from './program.ts';

function fail(error: unknown): void {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : 2);
  // The reader has gone, as `head` does.
  if (errorCode(error) === 'EPIPE') process.exit();
  const message =
    error instanceof Problem ? error.message : `this is a bug, please report it: ${JSON.stringify(redactError(error))}`;
  process.stderr.write(`secretgate: ${message}\n`, () => process.exit(2));
}

onCrash(fail);
program.parseAsync().catch(fail);
