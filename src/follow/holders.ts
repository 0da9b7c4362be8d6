// Follows a value from one Secret to all that are linked to it, in both directions.

import pLimit from 'p-limit';
import type { Copies, Link } from '../inventory/copies.ts';
import type { Referrer } from '../inventory/referrer.ts';
import type { ObjectName, KindAndName } from '../kinds/metadata.ts';
import { type Secret, SECRET, valueOf } from '../kinds/secret.ts';
import type { CopyState, RotationVerdict, Step } from '../report/rotation-steps.ts';
import { type SecretSurvey, surveyContainers } from '../survey/survey.ts';
import type { SurveyTarget } from '../survey/sweep.ts';
import { groupBy, remembered } from '../text/groups.ts';
import { causeOf } from '../text/problem.ts';
import { qualifiedName } from '../text/words.ts';
import { showName } from '../values/names.ts';
import { ValueFinder } from '../values/value-finder.ts';
import { carriedKeys, isWithheld, keysAcross, mayOverlap, stateOfLinks } from './link-evidence.ts';
import { valuesOfKey } from './locate.ts';
import { isAskedAbout, isAssumed, type Holder, type RotationQuestion } from './question.ts';
import type { ValueEvidence } from './value-evidence.ts';

const SECRETS_AT_ONCE = 4;

export interface Reached extends Holder {
  /** Its own sources matter too. They do not for one that only reads what the Secret in question has. */
  readonly looksUpstream: boolean;
  /** It is known to have the same values, so that the health of what makes it does not matter. */
  readonly isProved?: boolean;
}

const VERDICTS: Record<CopyState, RotationVerdict> = {
  same: 'complete',
  synced: 'complete',
  different: 'behind',
  'not synced': 'behind',
  pinned: 'unknown',
  undated: 'unknown',
};

/** The objects beside a Secret that keep a copy of its keys in question. */
export function keepersOf({ survey: { inventory, secret }, keys }: Holder): Referrer[] {
  const uses = inventory.usesOf(secret).filter(({ referrer, reference }) => {
    const isKept = referrer.metadata.namespace === secret.namespace && referrer.keeps?.secrets.includes(secret.name);
    return isKept && (!keys || !reference.keys || reference.keys.some((key) => keys.includes(key)));
  });
  return [...new Set(uses.map(({ referrer }) => referrer))];
}

/** What came of one link. */
interface Outcome {
  readonly step?: Step;
  readonly holder?: Reached;
}

/** The keys in question, and those into which their values may have been worked, such as a URL. Undefined for all. */
function withDerivedKeys(
  { inventory, secret, stored }: SecretSurvey,
  keys: readonly string[] | undefined,
): string[] | undefined {
  if (!keys || inventory.producersOf(secret).some(({ derivesKeys }) => derivesKeys)) return undefined;
  const finder = new ValueFinder(keys.flatMap((key) => valuesOfKey(stored, key)).map((bytes) => ({ id: '', bytes })));
  const hasValue = (key: string): boolean => finder.find(atob(stored.data.get(key) ?? ''), true).size > 0;
  const includesValue = (key: string): boolean =>
    keys.some((one) => valueOf(stored, one) !== '' && valueOf(stored, key).includes(valueOf(stored, one)));
  const times = new Set(keys.flatMap((key) => secret.record?.changes.get(key) ?? []));
  const changedWithIt = (key: string): boolean => times.has(secret.record?.changes.get(key) ?? NaN);
  return [
    ...new Set([...keys, ...secret.keys.filter((key) => changedWithIt(key) || includesValue(key) || hasValue(key))]),
  ];
}

export class Follower {
  /** The Secret in question first, if there is one. */
  readonly holders: Reached[] = [];
  /** One for each link that was followed. */
  readonly steps: Step[] = [];
  readonly #target: SurveyTarget;
  readonly #question: RotationQuestion;
  readonly #copies: Copies;
  readonly #inTurn = pLimit(SECRETS_AT_ONCE);
  readonly #surveys = new Map<string, Promise<SecretSurvey>>();
  #followed = 0;

  constructor(target: SurveyTarget, question: RotationQuestion, copies: Copies) {
    this.#target = target;
    this.#question = question;
    this.#copies = copies;
  }

  async start(survey: SecretSurvey, keys: readonly string[] | undefined): Promise<void> {
    this.#take([{ holder: { survey, keys, looksUpstream: true } }]);
    await this.#followAll();
  }

  /** Adds Secrets that were found by their values. */
  async addUnmarked(unmarked: ValueEvidence['holders']): Promise<void> {
    const others = unmarked.filter(({ secret }) => !isAskedAbout(this.#question, secret));
    this.#take(await Promise.all(others.map((one) => this.#byValue(one))));
    await this.#followAll();
  }

  async #followAll(): Promise<void> {
    // The list grows as it is gone through.
    for (let from = this.holders[this.#followed]; from; from = this.holders[++this.#followed]) await this.#follow(from);
  }

  async #follow(from: Reached): Promise<void> {
    const { secret } = from.survey;
    const matters = (link: Link): boolean =>
      (from.looksUpstream || link.here.role === 'source') && carriedKeys(link, from).length > 0;
    // What cannot be read is followed, and so reported.
    const storedAt = async ({ there }: Link): Promise<Secret | undefined> =>
      (await this.#survey(there.secret).catch(() => undefined))?.stored;
    const links: Link[] = [];
    for (const link of this.#copies.linksOf(secret).filter(matters)) {
      const other = link.there.withholds && (await storedAt(link));
      if (!other || !isWithheld(link, from, other)) links.push(link);
    }
    for (const link of this.#copies.linksToOtherParts(secret).filter(matters)) {
      const other = await storedAt(link);
      if (!other || mayOverlap(link, from, other)) links.push(link);
    }
    const bySecret = [...groupBy(links, ({ there }) => qualifiedName(there.secret)).values()];
    this.#take(await Promise.all(bySecret.map((same) => this.#acrossLinks(from, same))));
  }

  #take(outcomes: readonly Outcome[]): void {
    for (const { step, holder } of outcomes) {
      if (holder && this.#isKnown(holder)) continue;
      if (step) this.steps.push(step);
      if (holder) this.holders.push({ ...holder, keys: withDerivedKeys(holder.survey, holder.keys) });
    }
  }

  #isKnown({ survey, keys }: Holder): boolean {
    const covers = (known: Holder): boolean =>
      !known.keys || (keys?.every((key) => known.keys?.includes(key)) ?? false);
    return this.holders.some((known) => known.survey === survey && covers(known));
  }

  #survey(secret: ObjectName): Promise<SecretSurvey> {
    return remembered(this.#surveys, qualifiedName(secret), () =>
      this.#inTurn(surveyContainers, this.#target, secret, false),
    );
  }

  async #acrossLinks(from: Reached, links: readonly Link[]): Promise<Outcome> {
    const [first] = links;
    if (!first || isAskedAbout(this.#question, first.there.secret)) return {};
    const { secret, role, via } = first.there;
    if (isAssumed(this.#question, SECRET.name, secret))
      return { step: { type: 'assumed', verdict: 'complete', object: { kind: SECRET.name, ...secret } } };
    const linked = { secret, role, of: from.survey.secret, via: titleOfLink(via ?? first.here.via) };
    try {
      const survey = await this.#survey(secret);
      const to = { survey, keys: keysAcross(links, from, survey.stored) };
      const state = stateOfLinks(links, from, to, this.#question.since);
      return {
        step: { type: 'copy', verdict: VERDICTS[state], linked, state },
        holder: { ...to, looksUpstream: role === 'source', isProved: state === 'same' && role === 'reader' },
      };
    } catch (error) {
      return { step: { type: 'copy unread', verdict: 'unknown', linked, cause: causeOf(error) } };
    }
  }

  async #byValue({ secret, keys }: ValueEvidence['holders'][number]): Promise<Outcome> {
    try {
      const holder = { survey: await this.#survey(secret), keys, looksUpstream: false, isProved: true };
      return { step: { type: 'unmarked copy', verdict: 'complete', secret, keys }, holder };
    } catch (error) {
      const linked = { secret, role: 'reader', of: this.#question.secret } as const;
      return { step: { type: 'copy unread', verdict: 'unknown', linked, cause: causeOf(error) } };
    }
  }
}

function titleOfLink(via: Referrer | undefined): KindAndName | undefined {
  return via && { kind: via.kind.name, name: showName(via.metadata.name) };
}

/** `unmarked` are the Secrets that were found by their values. */
export async function followCopies(
  target: SurveyTarget,
  question: RotationQuestion,
  copies: Copies,
  survey: SecretSurvey | undefined,
  unmarked: ValueEvidence['holders'],
): Promise<Follower> {
  const follower = new Follower(target, question, copies);
  if (survey) await follower.start(survey, question.keys);
  await follower.addUnmarked(unmarked);
  return follower;
}
