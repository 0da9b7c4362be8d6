import { basename } from 'node:path';
import { matcherOf } from '../text/regex.ts';
import { chartOfTemplate } from './helm/charts.ts';
import { isMarkedByName } from './sops/marks.ts';
import type { Tree } from './tree.ts';

/**
 * - `documents`: YAML or JSON, or a template of that.
 * - `encrypted`: only looked at for whether SOPS has encrypted it.
 * - `package`: an archive, such as Helm makes of a chart.
 * - `unread source`: it makes manifests in a way that is not read, and is listed as not checked.
 */
export type FileType = 'documents' | 'jsonnet' | 'encrypted' | 'package' | 'unread source';

const isNamedAsDocuments = matcherOf({
  /** `secret.yaml`, `secret.json` */
  plain: /\.(?:ya?ml|json)$/i,
  kustomization: /^Kustomization$/i,
  /** `secret.yaml.j2`, `values.yaml.tpl` */
  template: /\.ya?ml\.(?:j2|jinja2?|tpl|tmpl|template|envsubst)$/i,
  /** helm-docs has README.md.gotmpl. `shop.gotmpl` */
  helmfileTemplate: /(?<!\.(?:md|txt))\.gotmpl$/i,
});

/** `main.jsonnet`, `db.libsonnet` */
const JSONNET = /\.(?:jsonnet|libsonnet)$/i;
/** `db.sops.env`, `db.enc.ini` */
const ENCRYPTED = /.\.(?:sops|enc|encrypted)\.(?:env|ini)$/i;

/** Whether a file has one of the formats, besides YAML and JSON, that SOPS encrypts value by value. */
export const isSopsText = (path: string): boolean => /\.(?:env|ini)$/i.test(path);

/** CUE, Dhall, KCL, Nickel and Pkl: `app.cue` */
const OTHER_LANGUAGE = /\.(?:cue|dhall|k|ncl|pkl)$/i;
/** `redis-1.0.0.tgz`, `manifests.tar.gz` */
const PACKAGE = /\.(?:tgz|tar\.gz)$/i;
/** Helm renders every other file among a chart's templates. */
const NOTES = /^NOTES\.txt$|\.md$/i;

/** Undefined for a file that is at most searched as text, unless another names it. */
export function fileTypeOf(path: string, has: Tree['has']): FileType | undefined {
  const name = basename(path);
  if (isNamedAsDocuments(name)) return 'documents';
  if (JSONNET.test(name)) return 'jsonnet';
  if (ENCRYPTED.test(name)) return 'encrypted';
  if (PACKAGE.test(name)) return 'package';
  if (OTHER_LANGUAGE.test(name)) return 'unread source';
  return !NOTES.test(name) && chartOfTemplate(path, has) !== undefined ? 'documents' : undefined;
}

/** An escape can spell any word: `"\u006bind"` */
const MAY_BE_MANIFEST = /\bkind["']?\s{0,99}:|"sops"|\\u00[67]/;

/** The start of a JSON patch: `[{"op":`, `[ { "path": "/spec/a", "op":` */
const MAY_BE_PATCH = /^\s{0,99}\[\s{0,99}\{\s{0,99}(?:"path"[^,]{1,400},\s{0,99})?"op"\s{0,99}:/;

/** Whether a file is JSON that neither Kubernetes nor SOPS has to do with, as most JSON in a repository is. */
export function isOtherJson(file: string, source: string): boolean {
  return /\.json$/i.test(file) && !MAY_BE_MANIFEST.test(source) && !MAY_BE_PATCH.test(source) && !isMarkedByName(file);
}

/** A line that starts a mapping or a list: `password: a`, `- a`, `{` */
const STRUCTURE = /^[ \t]{0,80}(?:[{[]|- |["']?[\w./-]{1,200}["']? ?:\s)/m;

/** Whether a file of no known type is to be parsed: it may be a manifest, or YAML that is no script and more than one string. */
export function isWorthParsing(source: string): boolean {
  // Binary input is parsed too, so that it is listed as not checked.
  if (MAY_BE_MANIFEST.test(source) || source.includes('\0')) return true;
  return STRUCTURE.test(source) && !source.startsWith('#!/');
}

/** The start of a PEM block, outside any YAML value: `-----BEGIN ` */
const PEM_AT_MARGIN = /^-----BEGIN /m;

/** Whether a file is a key or a certificate, whatever its name. YAML would make one nameless string of it. */
export function isPem(source: string): boolean {
  const start = source.search(PEM_AT_MARGIN);
  return start !== -1 && !STRUCTURE.test(source.slice(0, start)) && !MAY_BE_MANIFEST.test(source);
}
