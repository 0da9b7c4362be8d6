// Findings as sentences. The webhook needs them too, so this stands below both it and report/.

import { type ClusterHolding, isLive, livenessOf, titleOfPlace, usedBy } from '../inventory/value-place.ts';
import { NAMESPACE } from '../kinds/namespace.ts';
import { SECRET_EXCEPTION } from '../kinds/secret-exception.ts';
import type { Place } from '../rules/subject.ts';
import { count, qualifiedName, shortCommit, showPath } from '../text/words.ts';
import { showKey, showName, WITHHELD } from '../values/names.ts';
import { named, quoteName } from '../values/naming.ts';
import { SUGGESTED_DAYS } from './exception-days.ts';
import type { Standing } from './exceptions.ts';
import { type Finding, type Remark, remarkOf } from './finding.ts';
import type { Selector } from './schema.ts';

export function describeStanding(standing: Standing): string {
  const notDelegated = (rules: readonly string[]): string =>
    `the policy does not delegate ${named('rule', rules, showKey)}`;
  switch (standing.state) {
    case 'NotDelegated':
      return standing.undelegated
        ? notDelegated(standing.undelegated)
        : 'the policy delegates nothing to this namespace';
    case 'Expired':
      return `it expired on ${standing.expires}`;
    case 'TooLong':
      return `it expires after ${standing.latest}, and the policy's maxDays is ${standing.maxDays}`;
    case 'OverLimit':
      return "its namespace's exceptions are over their size limit, and the oldest come first; delete some, or join them with *";
    case 'TooBroad':
      return 'the policy allows no * in its names; list each one';
    case 'Active':
      return standing.undelegated.length > 0
        ? `in part: ${notDelegated(standing.undelegated)}`
        : `good through ${standing.expires}`;
  }
}

/** The flags with which `check` can be told what a selector needs. */
const FLAGS: Partial<Record<Selector, string>> = { namespaces: '--namespace', sources: '--source', apps: '--app' };

function undecidedEntry(selectors: readonly Selector[], place: Place): string {
  const flags = selectors.map((selector) => FLAGS[selector]);
  const remedy = place === 'check' && flags.every(Boolean) ? `; pass ${flags.join(' and ')}` : '';
  return `An allowlist entry could not be evaluated, as it selects on ${selectors.join(' and ')}${remedy}.`;
}

const DELETED_FIRST = {
  hook: 'It is a hook, deleted and created again at each sync, so the next sync would lose it.',
  force: 'Its tool deletes it before writing it, so the next sync would lose it.',
  replace: 'Argo CD replaces it, and a forced replace deletes it first, so such a sync would lose it.',
};

function history({ commit, present, files }: Extract<Remark, { type: 'history' }>): string {
  const places = `${present ? 'stands' : 'stood'} in ${count(files, 'file')}`;
  if (commit === undefined) return `It ${places}, and is not committed yet.`;
  return `It came with commit ${shortCommit(commit)} and ${places}${present ? '' : '. It is not in the files as they are now, but history or another branch keeps it'}.`;
}

const MAX_SETTINGS_NAMED = 20;

function inside({ settings, unnamed }: Extract<Remark, { type: 'inside' }>): string {
  const parts = [
    settings.length > 0 && named('setting', settings, String, MAX_SETTINGS_NAMED),
    unnamed > 0 && `${count(unnamed, 'credential')} without a name`,
  ];
  return `Inside: ${parts.filter(Boolean).join(', and ')}.`;
}

const MAX_PLACES_NAMED = 5;

function placesIn({ cluster, places }: ClusterHolding, isRemnant: boolean): string[] {
  const chosen = places.filter((place) => place.isRemnant === isRemnant);
  const titles = chosen.slice(0, MAX_PLACES_NAMED).map((place) => titleOfPlace(place) + usedBy(place));
  const more = chosen.length > titles.length ? `; and ${chosen.length - titles.length} more` : '';
  return chosen.length === 0 ? [] : [`in cluster ${cluster}: ${titles.join('; ')}${more}.`];
}

/** A value that no cluster holds may still open the door, so this never says that it is revoked. */
function live({ clusters, matchesOnlyWhole }: Extract<Remark, { type: 'live' }>): string {
  const unsearched = clusters.filter((one) => !one.isComplete && !isLive(one)).map(({ cluster }) => cluster);
  const absence = clusters.length > 1 ? 'Not in these clusters' : 'Not in this cluster';
  return [
    ...clusters.flatMap((one) => placesIn(one, false)).map((text) => `Live ${text}`),
    ...(livenessOf(clusters) === false ? [`${absence}, which does not show that it no longer works.`] : []),
    ...(unsearched.length > 0 ? [`Cannot tell for ${unsearched.join(', ')}: not all of it was searched.`] : []),
    ...clusters.flatMap((one) => placesIn(one, true)).map((text) => `A remnant is left ${text}`),
    ...(matchesOnlyWhole ? ['It is so short that it was sought only whole.'] : []),
  ].join(' ');
}

const FIXED_REMARKS = {
  strict: 'The level strict denies this.',
  'no room for exceptions':
    "The namespace's SecretExceptions are over their size limit, so a new one has no effect until some are deleted.",
  'not selected': 'The webhook would not refuse it, as its namespaceSelector or objectSelector leaves it out.',
  'withheld name': 'A name is withheld if it looks like a value, or is not a valid one, as when a template makes it.',
  untraced: 'It is in the rendered output, and no file spells it out.',
  packed: 'It is inside an archive: change what that was made from, and pack it again.',
  hidden: 'A repeated key, or a missing "---", hides this from Kubernetes, but it is in Git.',
};

function describeRemark(remark: Remark): string {
  switch (remark.type) {
    case 'entry expired':
      return `Its allowlist entry expired on ${remark.expires}.`;
    case 'entry undecided':
      return undecidedEntry(remark.selectors, remark.place);
    case 'exception without effect':
      return `Its ${SECRET_EXCEPTION.name} ${quoteName(remark.name)} has no effect: ${describeStanding(remark.standing)}.`;
    case 'deleted first':
      return DELETED_FIRST[remark.by];
    case 'withheld keys':
      return `A name is withheld if it may be a value: see ${remark.lines.length === 1 ? 'line' : 'lines'} ${remark.lines.join(', ')}.`;
    case 'inside':
      return inside(remark);
    case 'built by':
      return `It is built by ${showPath(remark.file)}, which is the path for an allowlist entry.`;
    case 'made by':
      return `A ${remark.kind} makes it${remark.isSure ? '' : ', if its selector matches the labels of that namespace'}.`;
    case 'history':
      return history(remark);
    case 'live':
      return live(remark);
    default:
      return FIXED_REMARKS[remark.type];
  }
}

export const remarksOf = ({ remarks = [] }: Finding): string[] => remarks.map(describeRemark);

/** The rule's cause, and each remark. */
export function fullCauseOf(finding: Finding): string {
  return [finding.cause, ...remarksOf(finding)].join(' ');
}

const MAX_KEYS_IN_COMMAND = 10;

/** With this a team exempts what was refused. Only names that are safe in a shell go into it. */
export function exceptionCommandOf({ rule, namespace, name, keys = [] }: Finding, maxDays: number): string {
  const isSafe = (text: string, show: (text: string) => string): boolean =>
    text !== '' && text !== WITHHELD && show(text) === text;
  const object = isSafe(namespace, showName) && isSafe(name, showName) ? `${namespace}/${name}` : 'NAMESPACE/NAME';
  const canPinKeys = keys.length <= MAX_KEYS_IN_COMMAND && keys.every((key) => isSafe(key, showKey));
  const pinned = canPinKeys ? keys.map((key) => ` --key=${key}`).join('') : '';
  const days = maxDays < SUGGESTED_DAYS ? ` --days ${maxDays}` : '';
  return `secretgate exception ${object} --rule ${rule}${pinned}${days} --reason WHY`;
}

function offerOf(finding: Finding, maxDays: number): string {
  return `Your team may exempt it for up to ${count(maxDays, 'day')} with a SecretException, which this prints: "${exceptionCommandOf(finding, maxDays)}".`;
}

/** The way out. */
export function adviceOf(finding: Finding): string {
  if (remarkOf(finding, 'live')?.clusters.some(isLive))
    return 'Rotate it in each of those places, and revoke it once "secretgate rotation --old-value" says yes. Keep the new value out of Git.';
  const fix =
    remarkOf(finding, 'history')?.present === false
      ? 'If that commit was ever pushed, rotate the value. If not, rewrite the commit.'
      : finding.fix;
  return finding.offer ? `${fix} ${offerOf(finding, finding.offer.maxDays)}` : fix;
}

/** The cause and the way out. */
export function messageOf(finding: Finding): string {
  const { allowlisted } = finding;
  return `${fullCauseOf(finding)} ${allowlisted === undefined ? adviceOf(finding) : `Allowlisted: ${allowlisted}`}`;
}

/** The rule, the object, the cause and the way out, for places that show nothing else. */
export function fullMessageOf(finding: Finding): string {
  const { rule, kind, wouldDeny } = finding;
  const name = kind === NAMESPACE.name ? finding.name : qualifiedName(finding);
  return `[${rule}] ${wouldDeny ? 'would be denied: ' : ''}${kind} ${name}: ${messageOf(finding)} See: secretgate rules ${rule}`;
}
