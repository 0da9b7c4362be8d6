// A Secret that is rotated under a new name leaves its old value with those who read the earlier one, or a copy of that.

import { readSecret } from '../cluster/secrets.ts';
import { recordedAt, writtenAt } from '../inventory/changes.ts';
import type { Copies, Side } from '../inventory/copies.ts';
import type { InventoriedSecret } from '../inventory/inventoried-secret.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { Referrer } from '../inventory/referrer.ts';
import { WORKLOAD_KINDS } from '../kinds/index.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { POD } from '../kinds/pod.ts';
import { SECRET } from '../kinds/secret.ts';
import type { Step } from '../report/rotation-steps.ts';
import { type SecretSurvey, surveyContainers } from '../survey/survey.ts';
import type { SurveyTarget } from '../survey/sweep.ts';
import { causeOf } from '../text/problem.ts';
import { instantOf, orderOf } from '../text/time.ts';
import { qualifiedName } from '../text/words.ts';
import { isVersionedName, stemOf } from '../values/versioned-name.ts';
import { isAssumed, type RotationQuestion } from './question.ts';
import { whyUnread } from './rotation-steps.ts';

/** The Pods that have not ended, the workloads that will start others, and what keeps a copy. */
const holdsUp = ({ kind, idle, starts, keeps }: Referrer): boolean =>
  kind === POD ? !idle : starts === true || keeps !== undefined;

const isInUse = (referrer: Referrer): boolean =>
  holdsUp(referrer) || !WORKLOAD_KINDS.some((kind) => kind === referrer.kind);

const namesReadBy = ({ references }: Referrer): string[] =>
  references.filter(({ how }) => how !== 'produces' && how !== 'grant').map(({ name }) => name);

const usersIn = (inventory: Inventory, namespace: string): Referrer[] =>
  inventory.referrers().filter((referrer) => referrer.metadata.namespace === namespace && isInUse(referrer));

/** A version that is no hash: `-2`, `-v1.2`, `-2026-01` */
const COUNTED = /^[.-]v?\d[\d.-]*$/;

function isLowerVersion(name: string, than: string): boolean {
  const areCounted = [name, than].every((one) => COUNTED.test(one.slice(stemOf(one).length)));
  return areCounted && name.localeCompare(than, 'en', { numeric: true }) < 0;
}

/**
 * Whether another name of the same stem is an earlier version. Bare numbers also tell the members of a set apart, as in
 * `kafka-0`. Those are read together, and changed in place. Without a record, a relabelling looks like such a change.
 */
function isEarlierByName(name: string, readers: readonly Referrer[], secret: InventoriedSecret): boolean | 'perhaps' {
  if (isVersionedName(name) || isVersionedName(secret.name)) return true;
  const areReadTogether = readers.length > 0 && readers.every((one) => namesReadBy(one).includes(secret.name));
  const isLowerNumber = name === stemOf(name) || isLowerVersion(name, secret.name);
  if (!isLowerNumber || areReadTogether) return false;
  if (secret.record) return orderOf(secret.createdAt, recordedAt(secret)) !== 'before';
  return orderOf(secret.createdAt, writtenAt(secret)) === 'before' ? 'perhaps' : true;
}

/** One that was made later may have been restored. Its number shows that, or a Pod that named it before. */
function isLaterVersion(
  name: string,
  madeAt: string,
  readers: readonly Referrer[],
  secret: InventoriedSecret,
): boolean {
  const wasReadBefore = readers.some(
    (one) => one.kind === POD && orderOf(one.createdAt, secret.createdAt) === 'before',
  );
  return (
    orderOf(instantOf(madeAt), secret.createdAt) === 'after' && !isLowerVersion(name, secret.name) && !wasReadBefore
  );
}

interface Earlier {
  readonly secret: ObjectName;
  readonly successor: ObjectName;
  readonly readers: readonly Referrer[];
  /** It may as well be another member of a set, so it is only named. */
  readonly isDoubtful: boolean;
  readonly exists: boolean;
}

/** Finds what still reads the earlier versions of the Secrets that hold the present value. Each is told of once. */
export class EarlierVersions {
  readonly #target: SurveyTarget;
  readonly #question: RotationQuestion;
  readonly #copies: Copies;
  readonly #seen: Set<string>;

  constructor(target: SurveyTarget, question: RotationQuestion, copies: Copies) {
    this.#target = target;
    this.#question = question;
    this.#copies = copies;
    this.#seen = new Set([qualifiedName(question.secret)]);
  }

  async stepsOf(survey: SecretSurvey): Promise<Step[]> {
    const steps: Step[] = [];
    for (const earlier of await this.#versionsOf(survey)) {
      const { secret, readers, exists } = earlier;
      if (isAssumed(this.#question, SECRET.name, secret)) steps.push(assumedStep(secret));
      // The search for the old value covers every Secret that still exists.
      else if (this.#question.oldValue) steps.push(...(exists ? [] : stepsOfReaders(earlier, readers, survey)));
      else steps.push(...stepsOfReaders(earlier, readers, survey), ...(await this.#stepsOfCopies(secret, earlier)));
    }
    return steps;
  }

  async #versionsOf({ inventory, secret }: SecretSurvey): Promise<Earlier[]> {
    const { namespace } = secret;
    const users = usersIn(inventory, namespace);
    const names = new Set([...users.flatMap(namesReadBy), ...this.#copies.linkedNamesIn(namespace)]);
    const versions: Earlier[] = [];
    for (const name of [...names].filter((one) => one !== secret.name && stemOf(one) === stemOf(secret.name))) {
      const readers = users.filter((user) => namesReadBy(user).includes(name));
      const byName = isEarlierByName(name, readers, secret);
      const version = { secret: { namespace, name }, successor: secret, readers, isDoubtful: byName === 'perhaps' };
      if (byName === false || readers.length + this.#copiesOf(version.secret, secret).length === 0) continue;
      const stored = await readSecret(this.#target.cluster, version.secret).catch(() => undefined);
      if (isLaterVersion(name, stored?.metadata.creationTimestamp ?? '', readers, secret)) continue;
      if (this.#isNew(version.secret)) versions.push({ ...version, exists: stored !== undefined });
    }
    return versions;
  }

  /** What reads the same entry of a store as the successor does is followed as a copy of that. */
  #copiesOf(secret: ObjectName, successor: ObjectName): ObjectName[] {
    const endsOf = (one: ObjectName): Side[] => this.#copies.linksOf(one).map(({ there }) => there);
    const followed = new Set(endsOf(successor));
    return endsOf(secret)
      .filter((end) => end.role === 'reader' && !followed.has(end))
      .map((end) => end.secret)
      .filter((copy) => qualifiedName(copy) !== qualifiedName(successor));
  }

  async #stepsOfCopies(of: ObjectName, earlier: Earlier): Promise<Step[]> {
    const steps: Step[] = [];
    for (const copy of this.#copiesOf(of, earlier.successor)) {
      if (!this.#isNew(copy)) continue;
      if (isAssumed(this.#question, SECRET.name, copy)) steps.push(assumedStep(copy));
      else steps.push(...(await this.#stepsOfCopy(copy, of, earlier)), ...(await this.#stepsOfCopies(copy, earlier)));
    }
    return steps;
  }

  async #stepsOfCopy(copy: ObjectName, of: ObjectName, earlier: Earlier): Promise<Step[]> {
    const unread = (cause: string): Step[] => [
      { type: 'copy unread', verdict: 'unknown', linked: { secret: copy, role: 'reader', of }, cause },
    ];
    try {
      const survey = await surveyContainers(this.#target, copy, true);
      const failure = survey.unread.find(({ judgedKind }) => judgedKind === POD);
      if (failure) return unread(whyUnread(failure));
      const readers = usersIn(survey.inventory, copy.namespace).filter((user) => namesReadBy(user).includes(copy.name));
      return stepsOfReaders(earlier, readers, survey, copy);
    } catch (error) {
      return unread(causeOf(error));
    }
  }

  #isNew(secret: ObjectName): boolean {
    const id = qualifiedName(secret);
    const isNew = !this.#seen.has(id);
    this.#seen.add(id);
    return isNew;
  }
}

const assumedStep = (secret: ObjectName): Step => ({
  type: 'assumed',
  verdict: 'complete',
  object: { kind: SECRET.name, ...secret },
});

function stepsOfReaders(
  { secret, isDoubtful }: Earlier,
  readers: readonly Referrer[],
  { inventory }: SecretSurvey,
  copy?: ObjectName,
): Step[] {
  if (readers.length === 0) return [];
  const verdict = !isDoubtful && readers.some(holdsUp) ? 'unknown' : 'complete';
  const users = readers.map((reader) => inventory.topOf(reader));
  return [{ type: 'earlier version', verdict, name: secret.name, copy, users }];
}
