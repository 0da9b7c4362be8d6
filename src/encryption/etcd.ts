import * as z from 'zod';
import { type Answer, exchange } from '../cluster/exchange.ts';
import { PageSize } from '../cluster/page-size.ts';
import { trusting } from '../cluster/trust.ts';
import { flag, listOf, parseAs, text } from '../kinds/shape.ts';
import { fieldsAt } from '../text/fields.ts';
import { causeOf, Problem } from '../text/problem.ts';
import { MINUTE } from '../text/time.ts';
import type { StoredValue } from './stored-value.ts';

export interface Etcd {
  readonly url: string;
  readonly tls: { readonly ca?: Buffer; readonly cert?: Buffer; readonly key?: Buffer };
}

const OUT_OF_RANGE = 11;

/** etcdctl speaks gRPC, and so works where the HTTP gateway does not. */
const GATEWAY_FAULTS: Record<number, string> = {
  404: 'its HTTP gateway, which etcdctl does not need, is off, as it is by default under --config-file. Set enable-grpc-gateway: true there, or on k3s use port 2382. A peer URL answers the same',
  503: "its HTTP gateway, which etcdctl does not need, cannot reach etcd itself. It logs in with etcd's server certificate, so issue that with the clientAuth usage too",
  400: "with etcd's own authentication on, its HTTP gateway refuses a client certificate that has a common name. Use a certificate without one",
};

const bytes = text.transform((base64) => Buffer.from(base64, 'base64'));
const rangeSchema = z.object({
  header: z.object({ revision: z.string().regex(/^\d+$/) }),
  kvs: listOf(z.object({ key: bytes, value: bytes })),
  more: flag,
});

async function range({ url, tls }: Etcd, request: object): Promise<Answer> {
  const options = {
    ...tls,
    ...trusting(tls.ca),
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    signal: AbortSignal.timeout(MINUTE),
  };
  const answer = await exchange(new URL('/v3/kv/range', url).href, options, JSON.stringify(request)).catch(
    (error: unknown) => {
      throw error instanceof Problem
        ? error
        : new Problem(`cannot read etcd (${causeOf(error)}); check --etcd, --cacert, --cert and --key`);
    },
  );
  if (answer.status === 200) return answer;
  if (fieldsAt(answer.body).code === OUT_OF_RANGE)
    throw new Problem('etcd was compacted before the pass was complete; run it again');
  throw new Problem(
    `etcd answered ${answer.status}; ${GATEWAY_FAULTS[answer.status] ?? 'check that --etcd is a client URL, and that this client may read it'}`,
  );
}

/** Every value under a folder, all as of one revision. `folder` ends in a slash. */
export async function* valuesUnder(
  etcd: Etcd,
  folder: string,
): AsyncGenerator<{ revision: string; values: StoredValue[] }> {
  const size = new PageSize();
  // "0" is the character after "/".
  const range_end = Buffer.from(`${folder.slice(0, -1)}0`).toString('base64');
  let revision: string | undefined;
  for (let from = Buffer.from(folder); ;) {
    const { body } = await size.fetch((limit) =>
      range(etcd, { key: from.toString('base64'), range_end, limit, revision }),
    );
    const { header, kvs, more } = parseAs(rangeSchema, body, 'answer from etcd');
    revision ??= header.revision;
    yield { revision, values: kvs };
    const last = kvs.at(-1);
    if (!more) return;
    if (!last) throw new Problem('etcd announced more values and sent none; run it again');
    from = Buffer.concat([last.key, Buffer.of(0)]);
  }
}
