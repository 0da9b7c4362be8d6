import { Argument, Command, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import type { ObjectName } from '../kinds/metadata.ts';
import { SUGGESTED_DAYS } from '../policy/exception-days.ts';
import type { AuditFlags } from './audit.ts';
import type { CheckFlags } from './check.ts';
import type { CompareFlags } from './compare.ts';
import type { DoctorFlags } from './doctor.ts';
import type { EncryptionCheckFlags } from './encryption-check.ts';
import type { EncryptionRewriteFlags } from './encryption-rewrite.ts';
import type { EncryptionStatusFlags } from './encryption-status.ts';
import type { ExceptionFlags } from './exception.ts';
import type { ExplainFlags } from './explain.ts';
import type { InventoryFlags } from './inventory.ts';
import {
  assumptions,
  duration,
  moment,
  objectName,
  repeated,
  wholeNumber,
  withClusterFlags,
  withSeveralClustersFlags,
} from './options.ts';
import type { RotationFlags } from './rotation.ts';
import type { ServeFlags } from './serve.ts';
import type { LocateFlags } from './locate.ts';
import type { FixFlags } from './fix.ts';

const port = wholeNumber(0, 65535);
const policyOption = (byDefault: string): Option =>
  new Option('--policy <file>', `a policy, or the chart's values file (default: ${byDefault}the built-in defaults)`);
const installedPolicyOption = (): Option => policyOption('the installed policy, else ');
const nearestPolicyOption = (): Option => policyOption('the nearest .secretgate.yaml, else ');
const configMapOption = (description: string): Option =>
  new Option('--policy-config-map <namespace/name>', description).argParser(objectName);
const whichInstallationOption = (): Option =>
  configMapOption('which installed policy, if there are several').conflicts('policy');
const durationOption = (flags: string, description: string, fallback: string): Option =>
  new Option(flags, description).argParser(duration).default(duration(fallback), fallback);

const formatOption = (...more: string[]): Option =>
  new Option('--format <format>', 'the output format').choices(['text', 'json', ...more]).default('text');
const failOnOption = (): Option =>
  new Option('--fail-on <action>', 'exit with 1 on findings at or above this')
    .choices(['deny', 'warn', 'record'])
    .default('deny');

/** What is neither a flag nor expected may be a value. */
function withoutArguments(message: string): string {
  if (!['error: unknown', 'error: too many'].some((start) => message.startsWith(start))) return message;
  return 'error: an unknown flag, or too many arguments. A value is never given as an argument; see --help\n';
}

// Each command is imported only when it runs, so that none pays for the libraries of another.
export const program = new Command('secretgate')
  .description('Governs Kubernetes Secrets: at admission, in CI and on a live cluster.')
  .version(manifest.version)
  .exitOverride()
  .addHelpText('after', '\nExit status: 0 clean, 1 findings, 2 could not do the job.');

withClusterFlags(program.command('serve'))
  .description('run the admission webhook')
  .addOption(policyOption(''))
  .addOption(
    configMapOption('also watch this ConfigMap, whose policy.yaml the file is').env('SECRETGATE_POLICY_CONFIG_MAP'),
  )
  .option('--host <address>', 'the address to listen on', '127.0.0.1')
  .option('--port <number>', 'HTTPS port of /validate and /mutate', port, 8443)
  .option('--metrics-port <number>', 'HTTP port of /healthz, /readyz and /metrics', port, 9090)
  .option('--tls-cert <file>', 'PEM certificate (default: a development certificate, made in ./certs)')
  .option('--tls-key <file>', 'PEM key of the certificate')
  .addOption(
    new Option('--tls-secret <namespace/name>', 'issue and renew the certificate, and share it through this Secret')
      .argParser(objectName)
      .conflicts(['tlsCert', 'tlsKey']),
  )
  .option(
    '--webhook-configuration <name>',
    'with --tls-secret: the configurations whose caBundle to keep',
    'secretgate',
  )
  .option('--tls-service <name>', "with --tls-secret: the Service to name (default: the configurations' name)")
  .addOption(durationOption('--tls-ca-lifetime <duration>', 'with --tls-secret: the lifetime of the CA', '43800h'))
  .addOption(durationOption('--tls-cert-lifetime <duration>', 'with --tls-secret: that of the certificate', '2160h'))
  .option('--tls-client-ca <file>', 'admit only clients with a certificate from this CA')
  .option('--tls-client-name <name>', 'admit only this common name; may be repeated', repeated)
  .addOption(durationOption('--shutdown-delay <duration>', 'how long to keep answering after SIGTERM', '5s'))
  .addOption(
    new Option('--log-level <level>', 'the least severe level to log')
      .choices(['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'])
      .default('info'),
  )
  .action(async (flags: ServeFlags) => (await import('./serve.ts')).run(flags));

withSeveralClustersFlags(program.command('check'))
  .description('judge manifests before they are merged; needs no cluster, but for --live')
  .argument('[paths...]', 'files, folders, or - for standard input (default: the current folder)')
  .addOption(nearestPolicyOption())
  .addOption(
    new Option(
      '--since <revision>',
      'only what is new since this Git revision, also if it was removed again',
    ).conflicts(['history', 'render']),
  )
  .addOption(new Option('--history', 'each credential in any commit, with its first commit').conflicts('render'))
  .option('--render', 'also check what helm template and kustomize build make of the charts and overlays')
  .option('--live', 'say for each credential whether the cluster still holds its value, where, and who uses it')
  .option('-n, --namespace <name>', 'the namespace of manifests that name none')
  .option('--source <name>', 'the GitOps source that will apply them, for allowlist entries')
  .option('--app <name>', 'the app that will apply them, for allowlist entries')
  .option('--exclude <pattern>', 'leave out paths, in .gitignore syntax; may be repeated', repeated)
  .option('--all', 'list what is only recorded, and each template that was read in part, instead of counting them')
  .addOption(formatOption('sarif', 'junit', 'github'))
  .addOption(failOnOption())
  .option('--fail-on-not-checked', 'exit with 2 if anything was not read in full')
  .action(async (paths: string[], flags: CheckFlags) => (await import('./check.ts')).run(paths, flags));

withClusterFlags(program.command('fix'))
  .description('convert the plain Secrets that check flags; prints the new manifests, and the steps before merging')
  .argument('<paths...>', 'files or folders')
  .addOption(
    new Option('--to <kind>', 'what to make of them')
      .choices(['sealed-secret', 'sops', 'external-secret'])
      .makeOptionMandatory(),
  )
  .option('--write', 'change the files')
  .addOption(nearestPolicyOption())
  .option('-n, --namespace <name>', 'the namespace of Secrets that nothing gives one')
  .option('--exclude <pattern>', 'leave out paths, in .gitignore syntax; may be repeated', repeated)
  .option('--cert <file>', "sealed-secret: the controller's certificate (default: kubeseal asks the cluster)")
  .option('--controller-name <name>', "sealed-secret: the controller's Service, if not kubeseal's default")
  .option('--controller-namespace <name>', 'sealed-secret: its namespace')
  .option('--store <kind/name>', 'external-secret: the SecretStore or ClusterSecretStore')
  .option('--all-keys', 'external-secret: put plain configuration in the store too')
  .option('--remote-key <pattern>', "external-secret: the store's entry for each Secret", 'NAMESPACE/NAME')
  .addHelpText('after', '\nExit status: 0 all is converted, 1 something is left to do by hand, 2 could not do the job.')
  .action(async (paths: string[], flags: FixFlags) => (await import('./fix.ts')).run(paths, flags));

withClusterFlags(program.command('audit'))
  .description('judge what is in the cluster now; changes nothing unless asked')
  .addOption(installedPolicyOption())
  .addOption(whichInstallationOption())
  .option('-n, --namespace <name>', 'only this namespace (default: all)')
  .addOption(
    new Option('--who-can <namespace/name>', 'instead, list who can read this Secret')
      .argParser(objectName)
      .conflicts(['suggestAllowlist', 'namespace']),
  )
  .option('--all', 'list what is expected too, instead of counting it')
  .option('--write-reports', 'also write the findings into each namespace as Report objects')
  .option('--exit-zero', 'exit with 0 whatever is found, and with 2 as usual')
  .option('--suggest-allowlist', 'print the narrowest allowlist entries that would admit what was found')
  .addOption(formatOption('sarif', 'junit', 'github', 'html'))
  .addOption(failOnOption())
  .action(async (flags: AuditFlags) =>
    flags.whoCan ? (await import('./who-can.ts')).run(flags.whoCan, flags) : (await import('./audit.ts')).run(flags),
  );

program
  .command('exception')
  .description('print a SecretException, for a team to apply where the policy delegates')
  .argument('<secret>', 'NAMESPACE/NAME', objectName)
  .requiredOption('--rule <id>', 'the rule to exempt it from; may be repeated', repeated)
  .option('--key <key>', 'only for this key; may be repeated', repeated)
  .requiredOption('--reason <text>', 'why it is needed')
  .option('--days <number>', 'how long it lasts', wholeNumber(0, 3650), SUGGESTED_DAYS)
  .action(async (secret: ObjectName, flags: ExceptionFlags) => (await import('./exception.ts')).run(secret, flags));

withClusterFlags(program.command('explain'))
  .description('where a Secret comes from, who uses it, and what deleting it would break')
  .argument('<secret>', 'NAMESPACE/NAME', objectName)
  .addOption(installedPolicyOption())
  .addOption(whichInstallationOption())
  .addOption(formatOption())
  .action(async (secret: ObjectName, flags: ExplainFlags) => (await import('./explain.ts')).run(secret, flags));

withSeveralClustersFlags(program.command('rotation'))
  .description('say whether every container has the new value, so that the old one may be revoked')
  .argument('<secret>', 'NAMESPACE/NAME', objectName)
  .option('--since <time>', 'when the value changed at the provider: a time, or a duration ago', moment)
  .option('--key <key>', 'the key that was rotated; may be repeated', repeated)
  .option(
    '--assume <kind/name>',
    'vouch for a user that keeps a copy, or for what is not understood; may be repeated',
    assumptions,
  )
  .option('--old-value <file>', 'also search the cluster for the old value, from this file or - for standard input')
  .option('--wait <duration>', 'wait so long for the answer to be yes', duration)
  .option('--volume-delay <duration>', 'the longest that your kubelets take to update a volume (default: 2m)', duration)
  .addOption(formatOption())
  .addHelpText('after', '\nExit status: 0 nothing is behind, 1 something is or the sync fails, 2 cannot tell.')
  .action(async (secret: ObjectName, flags: RotationFlags) => (await import('./rotation.ts')).run(secret, flags));

withSeveralClustersFlags(program.command('locate'))
  .description('say where in the cluster a value stands, and who uses it there; without a source, asks for it')
  .argument('[source]', '- for standard input, or NAMESPACE/NAME of a Secret that has the value')
  .option('--key <key>', "the Secret's key")
  .option('--from-file <file>', 'take the value from this file')
  .option('-n, --namespace <name>', 'search only this namespace (default: all)')
  .addOption(formatOption())
  .addHelpText(
    'after',
    '\nExit status: 0 it is nowhere, 1 it was found, 2 it was not, and something could not be searched.',
  )
  .configureOutput({ outputError: (message, write) => write(withoutArguments(message)) })
  .action(async (source: string | undefined, flags: LocateFlags) => (await import('./locate.ts')).run(source, flags));

withClusterFlags(program.command('inventory'))
  .description('list every Secret with its origin, age, users, expiry and protection')
  .addOption(installedPolicyOption())
  .addOption(whichInstallationOption())
  .option('-n, --namespace <name>', 'only this namespace (default: all)')
  .addOption(formatOption('csv', 'html'))
  .action(async (flags: InventoryFlags) => (await import('./inventory.ts')).run(flags));

withClusterFlags(program.command('compare'))
  .description('say key by key whether two Secrets hold the same values')
  .argument('<first>', 'NAMESPACE/NAME', objectName)
  .argument('<second>', 'NAMESPACE/NAME', objectName)
  .option('--second-context <name>', 'the context of the second Secret')
  .option('--second-kubeconfig <file>', 'the kubeconfig of the second Secret')
  .addOption(formatOption())
  .action(async (first: ObjectName, second: ObjectName, flags: CompareFlags) =>
    (await import('./compare.ts')).run(first, second, flags),
  );

withClusterFlags(program.command('doctor'))
  .description('check that the installed webhook really enforces, and if not, say why')
  .option('--name <name>', 'the name of the webhook configurations (default: the only installation)')
  .option('-n, --namespace <name>', 'the namespace of the release, if there are several')
  .option('--canary-namespace <name>', "where to send dry runs, besides the release's namespace", 'default')
  .addOption(formatOption())
  .addOption(failOnOption())
  .action(async (flags: DoctorFlags) => (await import('./doctor.ts')).run(flags));

const encryption = program.command('encryption').description('encryption at rest, and the rotation of its keys');

encryption
  .command('check')
  .description('check an EncryptionConfiguration, offline')
  .argument('<file>')
  .option('--previous <file>', 'the file that it replaces: fail a step that would lose data')
  .option(
    '--peer <file>',
    "another API server's file: fail if they cannot read each other's writes; may be repeated",
    repeated,
  )
  .addOption(formatOption())
  .addOption(failOnOption())
  .action(async (file: string, flags: EncryptionCheckFlags) =>
    (await import('./encryption-check.ts')).run(file, flags),
  );

encryption
  .command('status')
  .description('count what is in etcd by resource, provider and key')
  .requiredOption('--etcd <url>', "one of etcd's client URLs")
  .option('--cacert <file>', "the CA of etcd's certificate")
  .option('--cert <file>', 'a client certificate')
  .option('--key <file>', 'its key')
  .option('--prefix <path>', "the API server's --etcd-prefix", '/registry')
  .option('--config <file>', 'fail unless this EncryptionConfiguration can read everything that is stored')
  .addOption(formatOption())
  .action(async (flags: EncryptionStatusFlags) => (await import('./encryption-status.ts')).run(flags));

withClusterFlags(encryption.command('rewrite'))
  .description('have the API server store every Secret under its current key, without fetching any value')
  .option('-n, --namespace <name>', 'only this namespace (default: all)')
  .option('--config <file>', 'prove that this EncryptionConfiguration is loaded, and rewrite all that it covers')
  .option('--rate <number>', 'objects per second, at most', wholeNumber(1, 10_000), 50)
  .option('--dry-run', 'check that each object could be rewritten, and change nothing')
  .option('-y, --yes', 'do not ask for confirmation')
  .addOption(formatOption())
  .action(async (flags: EncryptionRewriteFlags) => (await import('./encryption-rewrite.ts')).run(flags));

program
  .command('rules')
  .description('list the rules, or explain one')
  .argument('[id]')
  .action(async (id?: string) => (await import('./rules.ts')).run(id));

program
  .command('completion')
  .description('print a script for shell completion: source <(secretgate completion bash)')
  .addArgument(new Argument('<shell>').choices(['bash', 'zsh', 'fish']))
  .argument('[words...]', 'for the script: the words to complete')
  .action(async (shell: string, words: string[]) => {
    const { COMPLETION_SCRIPTS, completionsOf } = await import('./completion.ts');
    process.stdout.write(
      `${words.length > 0 ? completionsOf(program, words).join('\n') : COMPLETION_SCRIPTS[shell]}\n`,
    );
  });
