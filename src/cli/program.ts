import { Command, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { duration, repeated, wholeNumber, withClusterFlags } from './options.ts';
import type { ServeFlags } from './serve.ts';

const port = wholeNumber(0, 65535);
const policyOption = (): Option => new Option('--policy <file>', 'the policy file (default: the built-in defaults)');
const durationOption = (flags: string, description: string, fallback: string): Option =>
  new Option(flags, description).argParser(duration).default(duration(fallback), fallback);

// Each command is imported only when it runs, so that none pays for the libraries of another.
export const program = new Command('secretgate')
  .description('Governs Kubernetes Secrets: at admission, in CI and on a live cluster.')
  .version(manifest.version)
  .exitOverride()
  .addHelpText('after', '\nExit status: 0 clean, 1 findings, 2 could not do the job.');

withClusterFlags(program.command('serve'))
  .description('run the admission webhook')
  .addOption(policyOption())
  .option('--host <address>', 'the address to listen on', '127.0.0.1')
  .option('--port <number>', 'HTTPS port of /validate and /mutate', port, 8443)
  .option('--metrics-port <number>', 'HTTP port of /healthz, /readyz and /metrics', port, 9090)
  .option('--tls-cert <file>', 'PEM certificate (default: a development certificate, made in ./certs)')
  .option('--tls-key <file>', 'PEM key of the certificate')
  .option('--tls-client-ca <file>', 'admit only clients with a certificate from this CA')
  .option('--tls-client-name <name>', 'admit only this common name; may be repeated', repeated)
  .addOption(durationOption('--shutdown-delay <duration>', 'how long to keep answering after SIGTERM', '5s'))
  .addOption(
    new Option('--log-level <level>', 'the least severe level to log')
      .choices(['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'])
      .default('info'),
  )
  .action(async (flags: ServeFlags) => (await import('./serve.ts')).run(flags));

program
  .command('rules')
  .description('list the rules, or explain one')
  .argument('[id]')
  .action(async (id?: string) => (await import('./rules.ts')).run(id));
