// Follows a value from one Secret to all that are linked to it, in both directions.

import pLimit from 'p-limit';
import { readSecret } from '../cluster/secrets.ts';
import type { Copies, Link } from '../inventory/copies.ts';
import type { Referrer } from '../inventory/referrer.ts';
import type { ObjectName, KindAndName } from '../kinds/metadata.ts';
import { SECRET, type Secret, valueOf } from '../kinds/secret.ts';
import type { CopyState, RotationVerdict, Step } from '../report/rotation-steps.ts';
import { type SecretSurvey, surveyContainers } from '../survey/survey.ts';
import type { SurveyTarget } from '../survey/sweep.ts';
import { groupBy, remembered } from '../text/groups.ts';
import { causeOf } from '../text/problem.ts';
import { qualifiedName } from '../text/words.ts';
import { credentialsOfKey, isCredential } from '../values/credential.ts';
import { showName } from '../values/names.ts';
import { carriedKeys, keysAcross, stateOfLinks } from './link-evidence.ts';
import { isAssumed, type Holder, type RotationQuestion } from './question.ts';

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

class Follower {
  readonly holders: Reached[];
  readonly steps: Step[] = [];
  readonly #target: SurveyTarget;
  readonly #question: RotationQuestion;
  readonly #copies: Copies;
  readonly #inTurn = pLimit(SECRETS_AT_ONCE);
  readonly #surveys = new Map<string, Promise<SecretSurvey>>();

  constructor(target: SurveyTarget, question: RotationQuestion, copies: Copies, first: Reached) {
    this.#target = target;
    this.#question = question;
    this.#copies = copies;
    this.holders = [first];
  }

  async follow(from: Reached): Promise<void> {
    const links = this.#copies
      .linksOf(from.survey.secret)
      .filter((link) => (from.looksUpstream || link.here.role === 'source') && carriedKeys(link, from).length > 0);
    const bySecret = [...groupBy(links, ({ there }) => qualifiedName(there.secret)).values()];
    const rendered = keepersOf(from).flatMap((keeper) => this.#copies.renderedBy(keeper));
    const results = await Promise.all([
      ...bySecret.map((same) => this.#acrossLinks(from, same)),
      ...rendered.map((secret) => this.#intoRendered(from, secret)),
    ]);
    for (const { step, holder } of results) {
      if (holder && this.#isKnown(holder)) continue;
      if (step) this.steps.push(step);
      if (holder) this.holders.push(holder);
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

  #isAskedAbout(secret: ObjectName): boolean {
    return qualifiedName(secret) === qualifiedName(this.#question.secret);
  }

  async #acrossLinks(from: Reached, links: readonly Link[]): Promise<{ step?: Step; holder?: Reached }> {
    const [first] = links;
    if (!first || this.#isAskedAbout(first.there.secret)) return {};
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

  /** What a keeper applies may have nothing to do with the value. It counts if it has that in it. */
  async #intoRendered(from: Reached, secret: ObjectName): Promise<{ step?: Step; holder?: Reached }> {
    if (this.#isAskedAbout(secret) || isAssumed(this.#question, SECRET.name, secret)) return {};
    const { stored } = from.survey;
    const linked = { secret, role: 'reader', of: from.survey.secret } as const;
    try {
      const other = await this.#inTurn(readSecret, this.#target.cluster, secret);
      if (!(from.keys ?? [...stored.data.keys()]).some((key) => sharesValue(other, stored, key))) return {};
      const holder = { survey: await this.#survey(secret), looksUpstream: false, isProved: true };
      return { step: { type: 'copy', verdict: 'complete', linked, state: 'same' }, holder };
    } catch (error) {
      return { step: { type: 'copy unread', verdict: 'unknown', linked, cause: causeOf(error) } };
    }
  }
}

/** A key of `valuesFrom` is a whole file of values, of which a chart's Secret has one. */
function sharesValue(rendered: Secret, source: Secret, key: string): boolean {
  const given = valueOf(source, key);
  const credentials = credentialsOfKey(key, Buffer.from(given))
    .map(({ text }) => text)
    .filter(Boolean);
  return [...rendered.data.keys()].some((own) => {
    const text = valueOf(rendered, own);
    return (
      credentials.some((one) => text.includes(one)) || (isCredential(own, Buffer.from(text)) && given.includes(text))
    );
  });
}

function titleOfLink(via: Referrer | undefined): KindAndName | undefined {
  return via && { kind: via.kind.name, name: showName(via.metadata.name) };
}

/** The Secret in question first. There is a step for each link that was followed. */
export async function followCopies(
  target: SurveyTarget,
  question: RotationQuestion,
  copies: Copies,
  survey: SecretSurvey,
): Promise<{ holders: readonly Reached[]; steps: readonly Step[] }> {
  const follower = new Follower(target, question, copies, { survey, keys: question.keys, looksUpstream: true });
  // The list grows as it is gone through.
  for (const holder of follower.holders) await follower.follow(holder);
  return follower;
}
