"""The scripts only pass the words typed so far back to gpuenv, so they never go out of date."""

from __future__ import annotations

from argparse import REMAINDER, SUPPRESS, ArgumentParser, Namespace

from gpuenv.cli.output import say

_SCRIPTS = {
    "bash": """\
_gpuenv() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do
    COMPREPLY+=("$(printf %q "$word")")
  done < <(gpuenv completion bash --words "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _gpuenv gpuenv""",
    "zsh": """\
_gpuenv() {
  local -a found
  found=(${(f)"$(gpuenv completion zsh --words "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  compadd -a found
  _files
}
compdef _gpuenv gpuenv""",
    "fish": """\
function __gpuenv_words
  set -l typed (commandline -opc)
  set -l current (commandline -ct)
  gpuenv completion fish --words $typed[2..-1] "$current" 2>/dev/null
end
complete -c gpuenv -a '(__gpuenv_words)'""",
}


def configure(parser: ArgumentParser) -> None:
    parser.epilog = 'For example, in ~/.bashrc: eval "$(gpuenv completion bash)"'
    parser.add_argument("shell", choices=sorted(_SCRIPTS))
    parser.add_argument("--words", nargs=REMAINDER, help=SUPPRESS)


def run(args: Namespace) -> int:
    if not args.words:
        say(_SCRIPTS[args.shell])
        return 0
    from gpuenv.cli.completing import completions

    for word in completions(args.words):
        say(word)
    return 0
