import { BlockList, isIP } from 'node:net';

function inRange(host: string, range: string): boolean {
  const [address = '', bits] = range.split('/');
  const family = isIP(host) === 6 ? 'ipv6' : 'ipv4';
  const width = family === 'ipv6' ? 128 : 32;
  if (isIP(host) === 0 || isIP(address) !== isIP(host) || !(Number(bits ?? width) <= width)) return false;
  const list = new BlockList();
  list.addSubnet(address, Number(bits ?? width), family);
  return list.check(host, family);
}

function isExempt(entry: string, host: string, port: string): boolean {
  if (entry === '*' || inRange(host, entry)) return true;
  const [, name = '', onlyPort = port] = /^\[?(.*?)\]?(?::(\d+))?$/.exec(entry.replace(/^\*\./, '.')) ?? [];
  return (
    name !== '' && onlyPort === port && (name.startsWith('.') ? host.endsWith(name) : `.${host}`.endsWith(`.${name}`))
  );
}

/** The proxy that kubectl takes from the environment. Node's libraries lack its address ranges and its rule for loopback. */
export function proxyFor(server: string, env: NodeJS.ProcessEnv): string | undefined {
  const variable = (name: string): string => env[name] || env[name.toLowerCase()] || '';
  const { protocol, hostname, port } = new URL(server);
  const [host, isTls] = [hostname.replace(/^\[|\]$/g, ''), protocol === 'https:'];
  const proxy = variable(isTls ? 'HTTPS_PROXY' : 'HTTP_PROXY');
  const exempt = ['127.0.0.0/8', '::1', ...variable('NO_PROXY').toLowerCase().split(',')];
  if (
    proxy === '' ||
    host === 'localhost' ||
    exempt.some((entry) => isExempt(entry.trim(), host, port || (isTls ? '443' : '80')))
  )
    return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}
