import express, { type Express } from 'express';

/** An express application that adds no header of its own. */
export function plainApplication(): Express {
  // In any other environment, express's last resort for an error would send its stack to the caller.
  return express().set('env', 'production').disable('x-powered-by').disable('etag');
}
