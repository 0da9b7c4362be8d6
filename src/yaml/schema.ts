import { FAILSAFE_SCHEMA, Type, types } from 'js-yaml';

/** `true`, `yes`, `On` */
const TRUE = /^(?:[yY]|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
/** `false`, `no`, `Off` */
const FALSE = /^(?:[nN]|no|No|NO|false|False|FALSE|off|Off|OFF)$/;

const boolean = new Type('tag:yaml.org,2002:bool', {
  kind: 'scalar',
  resolve: (text: string) => TRUE.test(text) || FALSE.test(text),
  construct: (text: string) => TRUE.test(text),
});

/** kubectl passes over tags that start with these, such as `!Ref`, and other tools' YAML is full of them. */
const IGNORED_TAGS = ['!', ...['timestamp', 'set', 'omap', 'python/'].map((name) => `tag:yaml.org,2002:${name}`)];
const NODE_KINDS = ['scalar', 'sequence', 'mapping'] as const;
const ignoredTypes = NODE_KINDS.flatMap((kind) => IGNORED_TAGS.map((tag) => new Type(tag, { kind, multi: true })));

/** What kubectl and Helm read: YAML 1.1 booleans and merge keys, with dates left as text. */
export const KUBECTL_SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [types.null, boolean, types.int, types.float, types.merge],
  explicit: [types.binary, ...ignoredTypes],
});
