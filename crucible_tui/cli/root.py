"""The top-level command, which also takes plain text in place of a command's name."""

from __future__ import annotations

import re

import click

from crucible_tui import __version__
from crucible_tui.cli import coding, evaluating, lists, machine, sessions, starting
from crucible_tui.cli.console import Invocation, question_from, show
from crucible_tui.core.messages import CrucibleError
from crucible_tui.core.text import nearest
from crucible_tui.service.request import read_phrase

_OWN_FLAGS = ("-h", "--help", "--version")


class _Root(click.Group):
    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        first = arguments[0] if arguments else None
        if not (context.resilient_parsing or first in self.commands or first in _OWN_FLAGS):
            arguments = self._routed(context.obj, arguments)
        return super().parse_args(context, arguments)

    def _routed(self, invocation: Invocation, arguments: list[str]) -> list[str]:
        places = self._positions(arguments)
        if not places:
            return ["debate", *arguments]
        word, rest = arguments[places[0]], arguments[: places[0]] + arguments[places[0] + 1 :]
        if word in self.commands:
            return [word, *rest]
        start = read_phrase(invocation.installation(), question_from(word))
        if start.format is None and re.fullmatch(r"[A-Za-z][A-Za-z-]*", word):
            close = nearest(word, self.commands, 1, cutoff=55)
            key = "error.command" if close else "error.quotes" if places[1:] else "error.one_word"
            raise CrucibleError(key, name=word, nearest="".join(close))
        if places[1:]:
            raise CrucibleError("error.quotes")
        invocation.start = start
        return [start.format or "debate", *rest]

    def _positions(self, arguments: list[str]) -> list[int]:
        """Where the arguments are that are neither an option nor an option's value."""
        valued = {
            name
            for command in self.commands.values()
            for option in command.params
            if isinstance(option, click.Option) and not option.is_flag
            for name in option.opts
        }
        places: list[int] = []
        index = 0
        while index < len(arguments):
            argument = arguments[index]
            if argument == "--":
                return places + list(range(index + 1, len(arguments)))
            if not re.match(r"--?[a-z]", argument):
                places.append(index)
            index += 2 if argument in valued else 1
        return places


@click.group(
    cls=_Root,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    subcommand_metavar='["TEXT" | COMMAND ...]',
)
@click.version_option(__version__, prog_name="crucible", message="%(prog)s %(version)s")
def crucible() -> None:
    """A debate room in your terminal.

    \b
      crucible                              open Home
      crucible "Move billing in-house?"     debate it
      crucible debate --help                see the options
    """


@crucible.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the shell-completion script.

    For bash, add this to ~/.bashrc:  eval "$(crucible completion bash)"
    """
    from click.shell_completion import get_completion_class

    kind = get_completion_class(shell)
    assert kind
    show(kind(crucible, {}, "crucible", "_CRUCIBLE_COMPLETE").source() + "\n")


for module in (starting, coding, sessions, lists, machine, evaluating):
    for command in module.COMMANDS:
        crucible.add_command(command)
