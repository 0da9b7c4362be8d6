import { CANARY, secret } from '../harness/manifests.ts';

const HEAD = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n';
const json = (name) => JSON.stringify(secret('shop', name, { stringData: { password: CANARY } }), null, '\t');

/** Ways to write a Secret whose value is the canary, on which YAML parsers disagree. Some are not valid. */
export const ODD_YAML = {
  'a brace in the column of its key': `${HEAD}stringData: {\n  password: ${CANARY}\n}\n`,
  'a list continued in the column of its key': `${HEAD}  finalizers: [a/b,\n  c/d\n  ]\nstringData: { password: ${CANARY} }\n`,
  'a list continued in the first column': `${HEAD}  finalizers: [\na/b\n]\nstringData: { password: ${CANARY} }\n`,
  'a quoted string continued in the column of its key': `${HEAD}stringData:\n  note: "a\n  b"\n  other: 'a\nb'\n  password: ${CANARY}\n`,
  'JSON objects back to back': `${json('a')}${json('b')}\n${json('c')}`,
  'JSON documents with separators': `${json('a')}\n---\n${json('b')}`,
  'a comment after the separator': `--- # first\n${HEAD}stringData: { password: ${CANARY} }\n...\n`,
  'a comment without a space': `${HEAD}stringData:\n  password: "${CANARY}"#old\n`,
  'a tab before a value': `${HEAD}stringData:\n  password:\t${CANARY}\n`,
  'escaped apostrophes': `${HEAD}stringData:\n  a: "it\\'s"\n  b: "it\\'s"\n  password: ${CANARY}\n`,
  'an unknown escape': `${HEAD}stringData:\n  password: "${CANARY}\\$a"\n`,
  'a dash in a list in brackets': `${HEAD}  finalizers: [a/b, -, -]\nstringData: { password: ${CANARY} }\n`,
  'a block that starts in the column of its key': `${HEAD}stringData:\n  password:\n  |-\n    ${CANARY}\n`,
  'a local tag': `${HEAD}stringData:\n  password: !secret ${CANARY}\n`,
  'an explicit key': `${HEAD}stringData:\n  ? password\n  : ${CANARY}\n`,
  'an anchor used twice': `${HEAD}  annotations: { a: &a x, b: &a ${CANARY} }\nstringData: { password: *a }\n`,
  'a tab as indentation': `${HEAD}stringData:\n\tpassword: ${CANARY}\n`,
  'an open quote': `${HEAD}stringData:\n  password: "${CANARY}\n`,
  'a colon in a plain value': `${HEAD}stringData:\n  password: ${CANARY}: a\n`,
};
