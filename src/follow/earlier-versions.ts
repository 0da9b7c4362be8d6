// A Secret that is rotated under a new name leaves its old value with those who read the earlier one, or a copy of that.

import { readSecret } from '../cluster/secrets.ts';
import { recordedAt, writtenAt } from '../inventory/changes.ts';
import { type Copies, isOtherKey, type OtherVersion } from '../inventory/copies.ts';
import type { InventoriedSecret } from '../inventory/inventoried-secret.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { Referrer } from '../inventory/referrer.ts';
import { WORKLOAD_KINDS } from '../kinds/index.ts';
import type { ObjectName } from '../kinds/metadata.ts';
import { POD } from '../kinds/pod.ts';
import { SECRET } from '../kinds/secret.ts';
import type { Step } from '../report/rotation-steps.ts';
import type { CopySurvey } from '../survey/copies.ts';
import { type SecretSurvey, surveyContainers } from '../survey/survey.ts';
import type { SurveyTarget } from '../survey/sweep.ts';
import { causeOf } from '../text/problem.ts';
import { instantOf, orderOf } from '../text/time.ts';
import { qualifiedName } from '../text/words.ts';
import { endsInHash, isLowerVersion, isVersionedName, stemOf } from '../values/versioned-name.ts';
import { type Holder, isAskedAbout, isAssumed, type RotationQuestion } from './question.ts';
import { unfollowedSteps, whyUnread } from './rotation-steps.ts';

/** The Pods that have not ended, the workloads that will start others, and what keeps a copy. */
const holdsUp = ({ kind, idle, starts, keeps }: Referrer): boolean =>
  kind === POD ? !idle : starts === true || keeps !== undefined;

const isInUse = (referrer: Referrer): boolean =>
  holdsUp(referrer) || !WORKLOAD_KINDS.some((kind) => kind === referrer.kind);

const namesReadBy = ({ references }: Referrer): string[] =>
  references.filter(({ how }) => how !== 'produces' && how !== 'grant').map(({ name }) => name);

const usersIn = (inventory: Inventory, namespace: string): Referrer[] =>
  inventory.referrers().filter((referrer) => referrer.metadata.namespace === namespace && isInUse(referrer));

const areBareNumbers = (name: string, other: string): boolean => !isVersionedName(name) && !isVersionedName(other);

/** Bare numbers also tell the members of a set apart, as in `kafka-0`. Those are read together. */
const areReadTogether = (name: string, other: string, readers: readonly Referrer[]): boolean =>
  areBareNumbers(name, other) && readers.length > 0 && readers.every((one) => namesReadBy(one).includes(other));

/** A member of a set is changed in place, unlike a version. Without a record, a relabelling looks like that. */
function hasFirstValues(secret: InventoriedSecret): boolean | 'perhaps' {
  if (secret.record) return orderOf(secret.createdAt, recordedAt(secret)) !== 'before';
  return orderOf(secret.createdAt, writtenAt(secret)) === 'before' ? 'perhaps' : true;
}

/** Whether another name of the same stem is an earlier version. */
function isEarlierByName(name: string, secret: InventoriedSecret): boolean | 'perhaps' {
  return !areBareNumbers(name, secret.name) || (isLowerVersion(name, secret.name) && hasFirstValues(secret));
}

/** The same for an entry of a store. There a Secret also changes in place when what makes it is pointed at the next entry. */
function isEarlierEntry({ entry, own, via, readsBoth }: OtherVersion, secret: InventoriedSecret): boolean | 'perhaps' {
  const isBare = areBareNumbers(entry, own);
  if (isLowerVersion(own, entry) || (isBare && readsBoth)) return false;
  if (!isBare && ![entry, own].some(endsInHash)) return true;
  // A bare number or a hash may as well tell neighbours apart.
  const hasKeptEntry = via?.isUnedited === true && orderOf(via.createdAt, secret.createdAt) !== 'after';
  return !hasKeptEntry || hasFirstValues(secret);
}

/** A restored version is young too. So a later one also needs a higher number, and no Pod that named it before. */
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
    orderOf(instantOf(madeAt), secret.createdAt) === 'after' && isLowerVersion(secret.name, name) && !wasReadBefore
  );
}

/** An earlier version, whose copies are followed. */
interface Earlier {
  /** Undefined if it is an entry of a store. */
  readonly secret?: ObjectName;
  readonly successor: ObjectName;
  /** The keys in question. Undefined for all. */
  readonly keys?: readonly string[];
  /** It may as well be another member of a set, so it is only named. */
  readonly isDoubtful: boolean;
}

interface EarlierSecret extends Earlier {
  readonly secret: ObjectName;
  readonly readers: readonly Referrer[];
}

/** Finds what still reads the earlier versions of the Secrets that hold the present value. */
export class EarlierVersions {
  readonly #target: SurveyTarget;
  readonly #question: RotationQuestion;
  readonly #copySurvey: CopySurvey;
  readonly #copies: Copies;
  /** The Secrets that have been told of, and whether that was in doubt. */
  readonly #told = new Map<string, boolean>();

  constructor(target: SurveyTarget, question: RotationQuestion, copySurvey: CopySurvey) {
    this.#target = target;
    this.#question = question;
    this.#copySurvey = copySurvey;
    this.#copies = copySurvey.copies;
  }

  async stepsOf(holder: Holder): Promise<Step[]> {
    const steps: Step[] = [];
    for (const earlier of this.#candidatesOf(holder)) steps.push(...(await this.#stepsOfVersion(earlier, holder)));
    return [...steps, ...(await this.#stepsOfEntries(holder))];
  }

  async #stepsOfEntries({ survey: { secret: successor }, keys }: Holder): Promise<Step[]> {
    const steps: Step[] = [];
    for (const other of this.#copies.readersOfOtherVersions(successor, keys)) {
      const isEarlier = isEarlierEntry(other, successor);
      // The search for the old value covers every Secret that still exists.
      if (isEarlier === false || (this.#question.oldValue && this.#copies.listed(other.reader))) continue;
      const earlier = { successor, keys, isDoubtful: isEarlier === 'perhaps' };
      steps.push(...(await this.#stepsFrom(other.reader, successor, earlier)));
    }
    return steps;
  }

  #candidatesOf({ survey: { inventory, secret }, keys }: Holder): EarlierSecret[] {
    const { namespace } = secret;
    const users = usersIn(inventory, namespace);
    const names = new Set([...users.flatMap(namesReadBy), ...this.#copies.linkedNamesIn(namespace)]);
    return [...names].flatMap((name) => {
      const byName = name !== secret.name && stemOf(name) === stemOf(secret.name) && isEarlierByName(name, secret);
      if (byName === false) return [];
      const readers = users.filter((user) => namesReadBy(user).includes(name));
      const isDoubtful = byName === 'perhaps';
      const earlier = { secret: { namespace, name }, successor: secret, keys, readers, isDoubtful };
      const isUsed =
        readers.length + this.#copiesOf(earlier.secret, earlier).length + this.#unfollowed(earlier).length > 0;
      return isUsed && !areReadTogether(name, secret.name, readers) ? [earlier] : [];
    });
  }

  async #stepsOfVersion(earlier: EarlierSecret, { survey }: Holder): Promise<Step[]> {
    const { secret, readers } = earlier;
    const stored = await readSecret(this.#target.cluster, secret).catch(() => undefined);
    const isLater = isLaterVersion(secret.name, stored?.metadata.creationTimestamp ?? '', readers, survey.secret);
    if (isLater || isAskedAbout(this.#question, secret) || !this.#isNews(secret, earlier)) return [];
    if (isAssumed(this.#question, SECRET.name, secret)) return [assumedStep(secret)];
    // The search for the old value covers every Secret that still exists.
    if (this.#question.oldValue) return stored ? [] : stepsOfReaders(earlier, readers, survey);
    const ofCopies = await this.#stepsOfCopies(secret, earlier);
    return [...stepsOfReaders(earlier, readers, survey), ...this.#unfollowed(earlier), ...ofCopies];
  }

  /** About the copies that its marks announce, and that cannot be seen. */
  #unfollowed({ secret, keys, isDoubtful }: EarlierSecret): Step[] {
    const listed = this.#copies.listed(secret);
    if (!listed || isDoubtful) return [];
    return unfollowedSteps(this.#question, listed, keys, this.#copySurvey)
      .filter(({ type }) => type !== 'source gone')
      .map((step) => ({ ...step, of: secret }));
  }

  /** Those that take their values from a Secret, and, for the earlier version itself, from the same entry of a store. */
  #copiesOf(secret: ObjectName, { secret: version, successor, keys }: Earlier): ObjectName[] {
    // What reads the same entry as the successor does is followed as a copy of that.
    const followed = new Set(this.#copies.linksOf(successor).map(({ there }) => there));
    return this.#copies
      .linksOf(secret)
      .filter(({ here }) => here.role === 'source' || (secret === version && !isOtherKey(here, keys)))
      .filter(({ there }) => there.role === 'reader' && !followed.has(there))
      .map(({ there }) => there.secret)
      .filter((copy) => qualifiedName(copy) !== qualifiedName(successor) && !isAskedAbout(this.#question, copy));
  }

  async #stepsOfCopies(of: ObjectName, earlier: Earlier): Promise<Step[]> {
    const steps: Step[] = [];
    for (const copy of this.#copiesOf(of, earlier)) steps.push(...(await this.#stepsFrom(copy, of, earlier)));
    return steps;
  }

  /** Of a copy, and of the copies of that. */
  async #stepsFrom(copy: ObjectName, of: ObjectName, earlier: Earlier): Promise<Step[]> {
    if (!this.#isNews(copy, earlier)) return [];
    if (isAssumed(this.#question, SECRET.name, copy)) return [assumedStep(copy)];
    return [...(await this.#stepsOfCopy(copy, of, earlier)), ...(await this.#stepsOfCopies(copy, earlier))];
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
      const isMember = earlier.secret && areReadTogether(earlier.secret.name, earlier.successor.name, readers);
      return isMember ? [] : stepsOfReaders(earlier, readers, survey, copy);
    } catch (error) {
      return unread(causeOf(error));
    }
  }

  /** Each Secret is told of once, but a doubt never stands in for what is sure. */
  #isNews(secret: ObjectName, { isDoubtful }: Earlier): boolean {
    const id = qualifiedName(secret);
    const wasDoubtful = this.#told.get(id);
    const isNews = wasDoubtful === undefined || (wasDoubtful && !isDoubtful);
    if (isNews) this.#told.set(id, isDoubtful);
    return isNews;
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
  return [{ type: 'earlier version', verdict, name: secret?.name, copy, users }];
}
