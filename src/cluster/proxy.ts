import { BlockList, isIP } from 'node:net';

const LOOPBACK = ['127.0.0.0/8', '::1'];

/** `example.com:6443`, `[::1]:443` */
const HOST_AND_PORT = /^(.*):(\d+)$/;

/** An IPv6 address is in brackets in a URL, and may be in NO_PROXY. */
function withoutBrackets(host: string): string {
  return host.startsWith('[') && host.endsWith(']') ? host.slice(1, -1) : host;
}

/** `range` is an address, with or without a prefix length. */
function inRange(host: string, range: string): boolean {
  const [address = '', prefix] = range.split('/');
  if (isIP(host) === 0 || isIP(address) !== isIP(host)) return false;
  const family = isIP(host) === 6 ? 'ipv6' : 'ipv4';
  const addressBits = family === 'ipv6' ? 128 : 32;
  const prefixBits = Number(prefix ?? addressBits);
  if (!Number.isInteger(prefixBits) || prefixBits < 0 || prefixBits > addressBits) return false;
  const list = new BlockList();
  list.addSubnet(address, prefixBits, family);
  return list.check(host, family);
}

/** `example.com` stands for itself and its subdomains; `.example.com` and `*.example.com` only for the subdomains. */
function inDomain(host: string, domain: string): boolean {
  if (domain.startsWith('*.')) return host.endsWith(domain.slice(1));
  if (domain.startsWith('.')) return host.endsWith(domain);
  return domain !== '' && (host === domain || host.endsWith(`.${domain}`));
}

/** Whether an entry of NO_PROXY covers a server. */
function isExempt(entry: string, host: string, port: string): boolean {
  if (entry === '*' || inRange(host, entry)) return true;
  const [, domain = entry, onlyPort = port] = HOST_AND_PORT.exec(entry) ?? [];
  return onlyPort === port && inDomain(host, withoutBrackets(domain));
}

/** The proxy that kubectl takes from the environment. Node's libraries lack its address ranges and its rule for loopback. */
export function proxyFor(server: string, env: NodeJS.ProcessEnv): string | undefined {
  const variable = (name: string): string => env[name] || env[name.toLowerCase()] || '';
  const url = new URL(server);
  const isTls = url.protocol === 'https:';
  const host = withoutBrackets(url.hostname);
  const port = url.port || (isTls ? '443' : '80');
  const proxy = variable(isTls ? 'HTTPS_PROXY' : 'HTTP_PROXY');
  if (proxy === '' || host === 'localhost') return undefined;
  const exemptions = [...LOOPBACK, ...variable('NO_PROXY').toLowerCase().split(',')];
  if (exemptions.some((entry) => isExempt(entry.trim(), host, port))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}
