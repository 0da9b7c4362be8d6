import { toBase64 } from '../../kinds/secret.ts';
import { countLineBreaks, lineFinder } from '../../text/lines.ts';
import { either, matcherOf, sequence } from '../../text/regex.ts';
import { suggestsCredential } from '../../values/credential-name.ts';
import { TEMPLATED, templatedOr } from '../../values/placeholder.ts';

export const UNRENDERED =
  'an unrendered template, of which only the literal parts were read; check its output, as in: helm template CHART | secretgate check -';

export const hasHelmExpression = matcherOf({
  /** `{{ .Values.password }}`, `{{ quote $.Release.Name }}` */
  builtInObject: /\{\{[^{}]{0,200}(?<![\w)])\$?\.(?:Values|Release|Chart|Files|Capabilities)\b/,
  /** `{{- include "shop.labels" . }}` */
  include: /\{\{-? *include /,
});

/**
 * Braces where YAML expects a key or a value: `name: {{ name }}`, `- {% if prod %}`. In a quoted string they are
 * common in valid manifests.
 */
const BARE_EXPRESSION = /^[ \t]*(?:- +)*(?:[^\s#"'][^\n#"']{0,200}: +[^\n#"']{0,200})?\{[{%]/m;

/** Other tools' templates put whole lines in with `<NAME>` or `${NAME}`, or have directives such as `<% end %>` and `%{ endfor }`. */
const LONE_VARIABLE = /^[ \t]*(?:<[A-Z][A-Z0-9_]+>|\$\{\w+\}|<\/?[#%].*>|%\{.*\})[ \t]*\r?$/m;

// A comment of a Go template may be long, and may hold braces.
const COMMENT_START = /\{\{-?\s*\/\*/;
const COMMENT_TEXT = /[^]{0,8000}?/;
const COMMENT_END = /\*\/\s*-?\}\}/;

const IN_BACKQUOTES = /`[^`\n]{1,2000}`/;

const ACTIONS = {
  comment: sequence([COMMENT_START, COMMENT_TEXT, COMMENT_END]),
  /** Text in backquotes may have braces, as JSON has, and an expression that helmfile keeps for later. */
  quotedText: sequence([/{{-? ?/, IN_BACKQUOTES, /[-\w |]{0,80}}}/]),
  /** `{{ .Values.password }}` */
  expression: /\{\{[^]{0,2000}?\}\}(?!\})/,
  /** `{% if prod %}` */
  jinjaStatement: /\{%[^]{0,2000}?%\}/,
};
export const ACTION = either(Object.values(ACTIONS), 'g');

const isComment = (action: string): boolean => action.search(COMMENT_START) === 0;

/** Whether an action steers the template, and puts nothing in. */
const isControl = matcherOf({
  jinjaStatement: /^\{%/,
  comment: /^\{\{-?\s*\/\*/,
  /** `{{- if .Values.tls }}`, `{{ end }}` */
  keyword: /^\{\{-?\s*(?:if|else|end|range|with|define|block)\b/,
  /** `{{ $name := "db" }}` */
  assignment: /^\{\{-?\s*\$\w+\s*:?=/,
});

/** An action that puts in whole lines: `{{ toYaml . | nindent 4 }}` */
const INDENTS = /\bn?indent \d/;

/** An action that spells its value out: `{{ "text" | b64enc | quote }}` */
const LITERAL = /^\{\{-?\s*(b64enc )?"([^"\\\n]*)"((?:\s*\|\s*(?:b64enc|quote))*)\s*-?\}\}$/;

const WAYS_TO_FALL_BACK = {
  /** `default `, `default(`, `default (b64enc ` */
  default: /default[ (]{1,2}(?:b64enc )?/,
  /** `get "db.password" ` */
  get: /get "[\w.]{1,200}" /,
  /** Before its last two arguments: `dig "db" "password" "sesame" .Values |` */
  dig: /dig (?:"[\w.-]{1,80}" ){1,8}(?="[^"]{1,400}" [$.\w]{1,200} ?[-|)}])/,
  /** `coalesce .Values.password ` */
  coalesce: /coalesce [$.\w ]{1,200} /,
};
/** `"sesame"`, `'sesame'`, `730518` */
const SPELT = /"([^"\\\n]{1,400})"|'([^'\\\n]{1,400})'|`([^`\n]{1,400})`|(\d{4,40})\b/;
const DEFAULT = sequence([/\b/, either(Object.values(WAYS_TO_FALL_BACK)), /\s{0,4}/, SPELT]);
/** The last step of the value that an action reads: `.Values.db.password`, `env "PASSWORD"` */
const VALUE_READ = /(?:\.Values(?:\.\w{1,80}){0,12}\.|\benv ")(\w{1,80})/;
/** `{{- $password := "sesame"` */
const ASSIGNED_TEXT = /^\{\{-?\s*\$(\w{1,80}) *:?= *"([^"\\\n]{1,400})"/;
/** `printf "postgres://app:sesame@%s"`, `toString "password=sesame"` */
const GIVEN_TEXT = /\b(printf|print|toString|b64enc|tpl) "([^"\n]{1,400})"/;

/** `htpasswd "admin" "sesame"`, `bcrypt "sesame"` */
const HASHED_TEXT = /\b(?:htpasswd \S{1,200}|bcrypt) "([^"\\\n]{1,400})"/;
/** `{{- define "shop.password" -}}` */
const DEFINITION = /\{\{-? ?define "([\w.-]{1,200})" ?-?\}\}/;
/** `sesame{{ end` */
const ONE_WORD_BODY = /\s{0,80}"?([^\s{}"]{1,400})"?\s{0,80}\{\{-? ?end\b/;
const DEFINED_WORD = sequence([DEFINITION, ONE_WORD_BODY], 'g');

const INNERMOST_PARENTHESES = /\([^()]*\)/g;
/** All that may stand around an expression whose result is the action's: `{{- b64enc (` */
const ONLY_ENCODERS = /^\{\{-?(?:[\s(]|b64enc|quote|toString)*$/;

interface Fallback {
  readonly literal: string;
  /** It is put in, and not handed to a function such as `index`. */
  readonly isResult: boolean;
  /** The name of the value that it stands in for. */
  readonly of?: string;
}

const blanked = (text: string): string => text.replace(INNERMOST_PARENTHESES, ({ length }) => ' '.repeat(length));

/** The literal that an action falls back on. */
function defaultIn(action: string): Fallback | undefined {
  const match = DEFAULT.exec(action);
  if (!match) return undefined;
  // Twice, for what is nested. Any parenthesis that is left is still open.
  const before = blanked(blanked(action.slice(0, match.index)));
  const open = before.lastIndexOf('(');
  return {
    literal: match.slice(1).join(''),
    isResult: open === -1 || ONLY_ENCODERS.test(before.slice(0, open)),
    of: (VALUE_READ.exec(action.slice(open + 1)) ?? VALUE_READ.exec(action))?.[1],
  };
}

/** What a condition falls back on is only compared: `{{- if eq`, `{{ else if ne` */
const CONDITION = /^\{\{-?\s*(?:else )?if\b/;

function literalsOfAction(action: string): { key: string; value: string }[] {
  const fallback = CONDITION.test(action) ? undefined : defaultIn(action);
  const [, variable, assigned] = ASSIGNED_TEXT.exec(action) ?? [];
  const [, taker = '', given] = GIVEN_TEXT.exec(action) ?? [];
  const [, hashed] = HASHED_TEXT.exec(action) ?? [];
  const raw = IN_BACKQUOTES.exec(action)?.[0].slice(1, -1);
  return [
    ...(raw === undefined ? [] : [{ key: 'text', value: raw }]),
    ...(fallback?.of !== undefined ? [{ key: fallback.of, value: fallback.literal }] : []),
    ...(variable !== undefined && assigned !== undefined ? [{ key: variable, value: assigned }] : []),
    ...(hashed === undefined ? [] : [{ key: 'password', value: hashed }]),
    ...(given === undefined ? [] : [{ key: taker, value: given.replace(/%[a-z]/g, TEMPLATED) }]),
  ];
}

/** What an action gives here is the name of a key or an object: `  key: `, `  secretName: "` */
const NAMES_SOMETHING = /\s(?:key|name|secretName): ["']?$/;
const MAX_LOOK_BACK = 20;

/** The literals inside a template's expressions, each under the name of its Helm value, variable, function or named template. */
export function* literalsOfExpressions(template: string): Generator<{ key: string; value: string; offset: number }> {
  for (const { 0: action, index: offset } of template.matchAll(ACTION))
    if (!isComment(action) && !NAMES_SOMETHING.test(template.slice(Math.max(0, offset - MAX_LOOK_BACK), offset)))
      for (const literal of literalsOfAction(action)) yield { ...literal, offset };
  for (const { 1: key = '', 2: value = '', index: offset } of template.matchAll(DEFINED_WORD))
    // A helper that gives "password", or is called "labelKey", names a key.
    if (/\d/.test(value) || !(suggestsCredential(value) || /key$/i.test(key))) yield { key, value, offset };
}

/** What follows an action that has no text after it on its line: ` \n`, `{{ end }}` */
const NO_TEXT_FOLLOWS = /^[ \t]*(?:\r?\n|$|\{\{)/;
const MAX_LOOK_AHEAD = 80;

/** Whether a line is a part of an expression that spans several. */
function isInLongAction(text: string, line: number): boolean {
  const lineAt = lineFinder(text);
  for (const { 0: action, index } of text.matchAll(ACTION))
    if (action.includes('\n') && lineAt(index) <= line && line <= lineAt(index + action.length)) return true;
  return false;
}

/** Whether template syntax is the reason that a document stops being valid YAML at one of its lines. */
export function failsAtTemplate(text: string, line: number): boolean {
  if (/^\{[{%]/m.test(text) || isInLongAction(text, line)) return true;
  // Other braces count only on that line or next to it. Further off they may be text in a block scalar.
  const near = text.split('\n', line + 1).slice(Math.max(0, line - 2));
  return near.some((one) => LONE_VARIABLE.test(one) || BARE_EXPRESSION.test(one) || hasHelmExpression(one));
}

/** `isAlone`: the action has its line to itself. */
function standInFor(action: string, isAlone: boolean): string {
  const [, encoded, literal, pipes = ''] = LITERAL.exec(action) ?? [];
  if (literal === undefined) {
    if (isAlone || isControl(action) || INDENTS.test(action)) return '';
    const fallback = defaultIn(action);
    return fallback?.isResult ? templatedOr(fallback.literal) : TEMPLATED;
  }
  const value = encoded !== undefined || pipes.includes('b64enc') ? toBase64(literal) : literal;
  return pipes.includes('quote') ? `"${value}"` : value;
}

/** A template as YAML on the same lines: each branch is taken, and each expression becomes a placeholder. */
export function literalParts(template: string): string {
  let previousEnd = 0;
  // Whether the output's current line has nothing on it yet.
  let blankSoFar = true;
  const literal = template.replace(ACTION, (action, offset: number) => {
    const between = template.slice(previousEnd, offset);
    const lineStart = between.lastIndexOf('\n') + 1;
    blankSoFar = (lineStart > 0 || blankSoFar) && between.slice(lineStart).trim() === '';
    previousEnd = offset + action.length;
    const isAlone = blankSoFar && NO_TEXT_FOLLOWS.test(template.slice(previousEnd, previousEnd + MAX_LOOK_AHEAD));
    const standIn = standInFor(action, isAlone);
    blankSoFar &&= standIn === '';
    return standIn + '\n'.repeat(countLineBreaks(action));
  });
  return literal.replace(new RegExp(LONE_VARIABLE, 'gm'), '');
}
