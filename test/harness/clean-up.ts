import { afterAll } from 'vitest';
import { removeScratch } from './processes.ts';

// Workers are ended by a signal, so their exit handlers never run.
afterAll(removeScratch);
