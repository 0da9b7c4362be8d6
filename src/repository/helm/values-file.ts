import { matcherOf } from '../../text/regex.ts';

/** Whether a file's path says that it holds a chart's values. */
export const isValuesFile = matcherOf({
  /** `values.yaml`, `shop/values-prod.yaml`, `shop.values.yml` */
  byName: /(?:^|[/\\])(?:[\w.-]+[-_.])?values(?:[-_.][\w.-]+)?\.(?:ya?ml|json)$/i,
  /** `values.yaml.gotmpl`, `shop.gotmpl` */
  helmfileTemplate: /(?<!\.(?:md|txt))\.gotmpl$/i,
  /** `values/prod/shop.yaml` */
  byFolder: /(?:^|[/\\])values[/\\](?:[\w.-]+[/\\])*[\w.-]+\.ya?ml$/i,
});
