/** The object identifiers that stand before a private key: in PKCS #12, in JKS and in JCEKS. */
const MARKS_OF_KEY = ['060b2a864886f70d010c0a0102', '060a2b060104012a02110101', '06092b060104012a021301'];

/** A keystore may hold nothing but certificates. Its keys are encrypted, as a rule under a password that stands nearby. */
export const holdsPrivateKey = (keystore: Buffer): boolean =>
  MARKS_OF_KEY.some((mark) => keystore.includes(mark, 'hex'));

/** How those three start in base64: `MIIK`, `/u3+7Q`, `zs7Ozg` */
const ENCODED_START = /^(?:MI[IA]|\/u3\+7Q|zs7Ozg)/;

/** Charts take one in base64, on one line or on many. */
export const isEncodedKeystore = (value: string): boolean =>
  ENCODED_START.test(value) && holdsPrivateKey(Buffer.from(value, 'base64'));
