import { addTo } from '../../../text/groups.ts';
import type { PageData, PageFinding, PageSecret } from './page-data.ts';
import type { View } from './view.ts';

/** The page's data, with the ways from a finding to its Secrets and back. */
export interface Model extends PageData {
  readonly secretsById: ReadonlyMap<string, PageSecret>;
  readonly findingsOf: (secret: PageSecret) => readonly PageFinding[];
  readonly secretsOf: (finding: PageFinding) => readonly PageSecret[];
}

export function modelOf(data: PageData): Model {
  const secretsById = new Map(data.secrets.map((secret) => [secret.id, secret]));
  const findingsById = new Map<string, PageFinding[]>();
  for (const finding of data.findings) for (const id of finding.secrets) addTo(findingsById, id, finding);
  return {
    ...data,
    secretsById,
    findingsOf: ({ id }) => findingsById.get(id) ?? [],
    secretsOf: ({ secrets }) => secrets.flatMap((id) => secretsById.get(id) ?? []),
  };
}

const fits = (wanted: string | undefined, value: string | undefined): boolean => !wanted || wanted === value;

const isOfApp = ({ app }: View, apps: readonly string[]): boolean => !app || apps.includes(app);

/** Every word has to stand somewhere, in any order. */
function searchTest({ search = '' }: View): (texts: () => readonly (string | undefined)[]) => boolean {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return () => true;
  return (texts) => {
    const text = texts().join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  };
}

const findingFits = (view: View, { rule, status }: PageFinding): boolean =>
  fits(view.rule, rule) && fits(view.status, status);

const secretFits = (view: View, { origin, standing }: PageSecret): boolean =>
  fits(view.origin, origin) && fits(view.standing, standing);

export function findingsIn(model: Model, view: View): PageFinding[] {
  const isFound = searchTest(view);
  const asksOfSecrets = Boolean(view.origin) || Boolean(view.standing);
  return model.findings.filter((finding) => {
    const { namespace, apps, object, rule, cause, secrets, absent } = finding;
    if (!fits(view.namespace, namespace) || !findingFits(view, finding)) return false;
    if (!isOfApp(view, apps)) return false;
    if (asksOfSecrets && !model.secretsOf(finding).some((secret) => secretFits(view, secret))) return false;
    return isFound(() => [object, absent, rule, cause, ...apps, ...secrets]);
  });
}

export function secretsIn(model: Model, view: View): PageSecret[] {
  const isFound = searchTest(view);
  const asksOfFindings = Boolean(view.rule) || Boolean(view.status);
  return model.secrets.filter((secret) => {
    const { id, namespace, apps, type, origin, stores, producers, keys, users } = secret;
    if (!fits(view.namespace, namespace) || !isOfApp(view, apps) || !secretFits(view, secret)) return false;
    if (asksOfFindings && !model.findingsOf(secret).some((finding) => findingFits(view, finding))) return false;
    return isFound(() => [
      id,
      ...apps,
      type,
      origin,
      ...stores,
      ...producers,
      ...keys,
      ...users.map(({ title }) => title),
    ]);
  });
}
