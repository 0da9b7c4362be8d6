// Home Assistant and ESPHome look a credential up by a name, which they mark with a tag.
import { isManifest } from './documents.ts';

/** An underscore tells a name from a password that was tagged by mistake: `  password: !secret wifi_password\n` */
const TAGGED_NAME = /^([ \t-]{0,80}\w{1,64}: )(!secret [a-z]\w{0,80}_\w{1,40})(?=\s)/gm;

/** Quotes each such tag, since parsing drops it. So do kubectl and Helm, so in their files the name is the value. */
export function withSecretTagsKept(source: string, isValues: boolean): string {
  return !isValues && source.includes('!secret ') && !isManifest(source)
    ? source.replace(TAGGED_NAME, "$1'$2'")
    : source;
}
