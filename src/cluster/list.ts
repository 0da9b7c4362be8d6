import * as z from 'zod';
import { listOf, parseAs, text } from '../kinds/shape.ts';
import { fieldsAt } from '../text/fields.ts';
import { type Call, type Cluster, hasStatus } from './client.ts';
import { PageSize } from './page-size.ts';

const MAX_RESTARTS = 5;

const pageSchema = z.object({
  metadata: z.object({ continue: text, resourceVersion: text }),
  items: listOf(z.unknown()),
  rows: listOf(z.unknown()),
});

/**
 * The items of a list, or the rows of a Table, page by page. When a continue token has expired, the API server
 * usually offers one that goes on from the same place; if not, the list starts again, and items repeat.
 */
export async function* pagesOf(
  cluster: Cluster,
  path: string,
  call: Call = {},
  onVersion?: (version: string) => void,
): AsyncGenerator<unknown[]> {
  const size = new PageSize();
  let token = '';
  let restarts = 0;
  for (;;) {
    let body: unknown;
    try {
      ({ body } = await size.fetch((limit) =>
        cluster.call(path, { ...call, query: { ...call.query, limit: String(limit), continue: token } }),
      ));
    } catch (error) {
      if (!hasStatus(error, 410) || restarts === MAX_RESTARTS) throw error;
      restarts++;
      token = text.catch('').parse(fieldsAt(error.unsafe.body, 'metadata').continue);
      continue;
    }
    const { metadata, items, rows } = parseAs(pageSchema, body, 'list');
    onVersion?.(metadata.resourceVersion);
    yield [...items, ...rows];
    token = metadata.continue;
    if (token === '') return;
  }
}

/** Each object of a list once. */
export async function* itemsOf(cluster: Cluster, path: string, call?: Call): AsyncGenerator {
  const seen = new Set<string>();
  for await (const page of pagesOf(cluster, path, call)) {
    for (const item of page) {
      const { namespace, name } = fieldsAt(item, 'metadata');
      const key = JSON.stringify([namespace, name]);
      if (!seen.has(key)) yield item;
      seen.add(key);
    }
  }
}

/** Asks for a list without the objects' contents. */
export const WITHOUT_CONTENTS = { accept: 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1' };
