"""What may follow the words typed so far. argcomplete reads that from the command's own parser."""

from __future__ import annotations

import itertools
import shlex
from argparse import Action, Namespace
from collections.abc import Iterator, Sequence
from typing import Any

from argcomplete.completers import BaseCompleter
from argcomplete.finders import CompletionFinder

from gpuenv.cli.main import COMMANDS, command_parser


class _Names(BaseCompleter):
    """Profiles and environments. The shell adds file names itself."""

    def __call__(self, *, action: Action, parsed_args: Namespace, **_: Any) -> list[str]:
        takes, is_first = str(action.metavar), not getattr(parsed_args, action.dest, None)
        if not action.option_strings and takes.startswith(("SOURCE", "PROFILE")):
            from gpuenv.profiles.loading import builtin_names

            return builtin_names()
        if action.dest == "name" or (is_first and ("ENV" in takes or action.dest == "words")):
            from gpuenv.environment.registry import known_environments

            return [name or str(prefix) for prefix, name in known_environments().items()]
        return []


class _Finder(CompletionFinder):
    def quote_completions(self, completions: list[str], *_: Any, **__: Any) -> list[str]:
        """The shell's own script quotes them."""
        return completions


def completions(words: Sequence[str]) -> Iterator[str]:
    """The last word is the one being typed."""
    name, *arguments = words
    if not arguments:
        yield from (command for command in COMMANDS if command.startswith(name))
    elif name in COMMANDS:
        finder = _Finder(command_parser(name), always_complete_options=False, default_completer=_Names())
        line = shlex.join(arguments)
        for whole in itertools.takewhile(bool, (finder.rl_complete(line, index) for index in itertools.count())):
            yield arguments[-1] + str(whole).removeprefix(line)
