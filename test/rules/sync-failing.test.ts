import { expect, test } from 'vitest';
import { listedSubject } from '../../src/survey/listed-object.ts';
import { KINDS } from '../../src/tools/index.ts';
import { judge } from '../../src/policy/judge.ts';
import { HOUR } from '../../src/text/time.ts';
import { NOW, policyOf } from '../harness/reviews.ts';

const ago = (hours) => new Date(NOW - hours * HOUR).toISOString();
const ready = (hours, spec) => ({
  spec,
  status: { refreshTime: ago(hours), conditions: [{ type: 'Ready', status: 'True' }] },
});

const windows = (kind, schedule) => ({ syncWindows: { kind, windows: [{ schedule, duration: '2h' }] } });

test.each([
  ['ExternalSecret', { status: { conditions: [{ type: 'Ready', status: 'False' }] } }, 'failed'],
  ['ExternalSecret', ready(3), 'overdue'],
  ['ExternalSecret', { metadata: { creationTimestamp: ago(1) } }, 'never'],
  ['ExternalSecret', { metadata: { creationTimestamp: ago(0.1) } }, undefined],
  ['ExternalSecret', ready(1.5), undefined],
  [
    'ExternalSecret',
    { status: { conditions: [{ type: 'Ready', status: 'True', reason: 'SecretMissing' }] } },
    'does not exist',
  ],
  [
    'ExternalSecret',
    { status: { conditions: [{ type: 'Ready', status: 'True', reason: 'SecretDeleted' }] } },
    'deleted',
  ],
  ['ExternalSecret', ready(30, windows('allow', '0 0 1 7 *')), undefined],
  ['ExternalSecret', ready(30, windows('deny', '0 0 1 7 *')), 'overdue'],
  ['ExternalSecret', ready(30, windows('allow', '@hourly')), 'overdue'],
  ['ExternalSecret', ready(30, windows('deny', '@every 1h')), undefined],
  ['ClusterExternalSecret', { status: { failedNamespaces: [{ namespace: 'a' }] } }, 'failed'],
  ['ClusterExternalSecret', { metadata: { creationTimestamp: ago(900) } }, undefined],
  [
    'SealedSecret',
    {
      metadata: { generation: 2 },
      status: { observedGeneration: 1, conditions: [{ type: 'Synced', status: 'True' }] },
    },
    'older version',
  ],
  ['ExternalSecret', ready(30, { refreshInterval: '24h' }), undefined],
  ['ExternalSecret', ready(900, { refreshInterval: '0s' }), undefined],
  ['ExternalSecret', ready(900, { refreshPolicy: 'OnChange' }), undefined],
  ['SealedSecret', { status: { conditions: [{ type: 'Synced', status: 'False' }] } }, 'failed'],
  ['SealedSecret', { status: { conditions: [{ type: 'Synced', status: 'True' }] } }, undefined],
  ['SealedSecret', { metadata: { creationTimestamp: ago(900) } }, undefined],
])('%s %j: %s', (kind, object, word) => {
  const findings = judge(
    listedSubject(
      object,
      KINDS.find(({ name }) => name === kind),
      NOW,
    ),
    policyOf(),
  );
  expect(findings).toMatchObject(word ? [{ rule: 'sync-failing', cause: expect.stringContaining(word) }] : []);
});
