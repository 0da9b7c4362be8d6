const SHAPES = [
  /^(?:true|false|yes|no|on|off|null|nil|none|~|[|>][-+]?|[[{][\]}]?|""|''|\??\*)$/i,
  /^(?:\$[{(]|\$__|\$[A-Za-z_][\w.-]*(?::[\w.-]+)?$|\{[{%]|%[({]|!(?:env|secret|vault|Ref)\b|@@\w+@@$|%\w+%$|#\{)/,
  /^(?:<.{1,120}>|\[[A-Za-z_ -]{1,80}\]|\{\w{1,80}\}|x{3,}|\*{3,}|\.{3}|-+|_{2}\w+_{2})$/i,
  /^(?:\.{0,2}|~|file:\/{0,2})(?:\/[\w.@-]+){2,16}\/?$(?<!\/(?=[^/]*[A-Z])(?=[^/]*\d)[^/.]*)/,
];

/** Asking for a value, in any letter case. A bare `changeme` is not here: it is a default that really gets used. */
const REQUESTS =
  /(?:^|[^a-z])(?:your|placeholder|redacted|todo|tbd|fixme|dummy|fake|insert|replaced?|replaceme|overridden|override|overwritten|patched|unused|unset|notset|undefined|xxxx+|(?:set|fill|update|patch)[-_ ]?(?:me|this|in|by|via)|change[-_ ](?:me|this|it)|changeme[-_ ][a-z]+|not[-_ ](?:set|used|real|needed|required)|(?:goes|value|token|key|password|secret)[-_ ]here)(?:[^a-z]|$)/i;

/** `MY_SECRET_KEY`: the name of a variable, or a shouted request. */
const SHOUTED = /^(?:[A-Z]{2,}\d{0,2}(?:[-_][A-Z]+\d{0,2})+|CHANGE[-_]?(?:ME|IT|THIS).*|SECRET|PASSWORD|TOKEN)$/;

/** Whether a value stands where a credential will go, or sets an option that is named after one. */
export function isStandIn(value: string): boolean {
  const head = value.slice(0, 300);
  return (
    SHAPES.some((pattern) => pattern.test(head)) || SHOUTED.test(head) || (value.length < 100 && REQUESTS.test(value))
  );
}
