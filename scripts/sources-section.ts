import { BUILT_IN_SOURCES } from '../src/gitops/sources/index.ts';
import type { BuiltInSource } from '../src/gitops/sources/source.ts';

const codes = (names: readonly string[] = []): string => names.map((name) => `\`${name}\``).join(', ');

function row({ name, title, users, fieldManagers, mark }: BuiltInSource): string {
  const accounts = users?.map((user) => user.replace('system:serviceaccount:', ''));
  return `| \`${name}\` | ${title} | ${codes(accounts)} | ${codes(fieldManagers)} | \`${mark.key}\` |`;
}

export function sourcesSection(): string {
  return `## Built-in GitOps sources

A source is a tool that writes to the cluster what it finds in Git. secretgate knows one by its service account, by its
field manager (the name under which the API server records its writes), or by its mark (the label or annotation that it
puts on what it applies). The [policy](policy.md#sources) can add more.

| Name | Tool | Service accounts, as \`NAMESPACE:NAME\` | Field managers | Mark |
| --- | --- | --- | --- | --- |
${BUILT_IN_SOURCES.map(row).join('\n')}
`;
}
