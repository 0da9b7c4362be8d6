import type { Command } from 'commander';
import { RULES } from '../rules/index.ts';

/** What can follow some words. The last of them is the one being typed. */
export function completionsOf(program: Command, words: readonly string[]): string[] {
  const [typed = '', previous] = words.toReversed();
  const command = words
    .slice(0, -1)
    .reduce((parent, word) => parent.commands.find((child) => child.name() === word) ?? parent, program);
  const option = command.options.find(
    ({ long, short, required }) => required && previous !== undefined && [long, short].includes(previous),
  );
  const ids = RULES.map(({ id }) => id);
  const values = option?.long === '--rule' ? ids : option?.argChoices;
  const operands =
    command.name() === 'rules'
      ? ids
      : [...command.commands.map((child) => child.name()), ...(command.registeredArguments[0]?.argChoices ?? [])];
  const flags = [...command.options.flatMap(({ long, hidden }) => (hidden ? [] : (long ?? []))), '--help'];
  const others = typed.startsWith('-') ? flags : operands;
  return (option ? (values ?? []) : others).filter((word) => word.startsWith(typed));
}

/** Each asks the program itself, so none goes out of date. With no answer, the shell offers files. */
export const COMPLETION_SCRIPTS: Record<string, string> = {
  bash: `_secretgate() { COMPREPLY=($(secretgate completion bash -- "\${COMP_WORDS[@]:1:COMP_CWORD}")); }
complete -o default -F _secretgate secretgate`,
  zsh: `#compdef secretgate
_secretgate() { local -a found=($(secretgate completion zsh -- "\${(@)words[2,CURRENT]}")); (( $#found )) && compadd -a found || _files; }
compdef _secretgate secretgate`,
  fish: `complete -c secretgate -a '(set -l typed (commandline -ct); secretgate completion fish -- (commandline -opc)[2..] "$typed")'`,
};
