"""The commands that start a session."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from crucible_tui.cli.console import Invocation, clean_argument, piped, question_from
from crucible_tui.cli.options import (
    FILE,
    Output,
    flag,
    lanes_option,
    log_option,
    parallel_option,
    read_options,
    session_options,
)
from crucible_tui.core import limits
from crucible_tui.core.messages import CrucibleError
from crucible_tui.service.installation import Installation
from crucible_tui.service.request import SessionRequest, read_phrase


def with_question(
    invocation: Invocation,
    installation: Installation,
    request: SessionRequest,
    argument: str | None,
) -> SessionRequest:
    """The order with its question. A phrase for this very format is dropped from it."""
    if invocation.start:
        return request.started_by(invocation.start)
    question = question_from(argument)
    start = read_phrase(installation, question) if question else None
    if start and start.format == request.format:
        return request.started_by(start)
    return replace(request, question=question)


def launch(installation: Installation, request: SessionRequest, output: Output) -> int:
    if output.in_room:
        from crucible_tui.ui import open_room

        return open_room(installation, request)
    if not request.has_subject:
        raise CrucibleError("error.no_question")
    from crucible_tui.cli.unattended import Unattended

    return Unattended(installation, output).start(request)


def chosen(**options: Any) -> dict[str, Any]:
    """The options that were given, so that defaults and phrases can fill in the others."""
    given = {name: value for name, value in options.items() if value or type(value) is int}
    return {name: list(value) if type(value) is tuple else value for name, value in given.items()}


def _conversation(source: Path) -> str:
    from crucible_tui.storage.conversation import read_conversation
    from crucible_tui.storage.files import clean_text, read_text

    text = clean_text(piped(), "stdin") if str(source) == "-" else read_text(source)
    return read_conversation(text, str(source))


@click.command()
@click.argument("question", required=False)
@click.option(
    "--mode",
    type=click.Choice(["quick", "auto", "participatory"], case_sensitive=False),
    help="Default: participatory in the room, auto without it.",
)
@flag("--extended", help="Also seat the Alternative and the Pre-mortem.")
@click.option("--persona", multiple=True, metavar="NAME", help="Also seat this one. Repeatable.")
@click.option("--rounds", type=click.IntRange(1), help="At most this many; 3 without the room.")
@click.option("--argue", multiple=True, metavar="TEXT", help="Your argument after each round.")
@click.option("--from", "source", type=FILE, help="Take the topic from this conversation.")
@log_option
@flag("--double-check", help="Rule again with the speeches in reverse order.")
@session_options
def debate(invocation: Invocation, /, source: Path | None, **given: Any) -> int:
    """Three or five worldviews argue a proposition. A QUESTION of - is read from stdin."""
    installation, request, output = read_options(invocation, given)
    if request.arguments and given["mode"] == "quick":
        raise CrucibleError("error.argue_quick")
    request = with_question(invocation, installation, request, given["question"])
    conversation = _conversation(source) if source else None
    if source and request.question:
        # The topic is stated, so the conversation is only background.
        request, conversation = replace(request, context=(*request.context, source)), None
    options = chosen(
        mode="participatory" if request.arguments else given["mode"],
        extended=given["extended"],
        personas=given["persona"],
        double_check=given["double_check"],
        conversation=conversation,
    )
    return launch(installation, request.with_options(**options), output)


_COUNCIL_MODES = ("solo", "quick", "pm", "decision", "existential")


@click.command()
@click.argument("question", required=False)
@click.option(
    "--mode", type=click.Choice(_COUNCIL_MODES, case_sensitive=False), help="Default: decision."
)
@flag("--solo", help="One persona, and no ruling.")
@flag("--quick", help="Five short takes and a one-line ruling.")
@flag("--pm", help="Four takes, a ruling and a next action.")
@flag("--existential", help="All 17, with duels.")
@click.option("--persona", multiple=True, metavar="NAME", help="The solo seat, or one more seat.")
@click.option("--bench", metavar="NAME", help="personal, strategic, idea, launch or regulated.")
@click.option("--action", metavar="TEXT", help="What you will do within 14 days.")
@click.option("--new", metavar="TEXT", help="What is new since you last thought about it.")
@log_option
@session_options
def council(invocation: Invocation, /, **given: Any) -> int:
    """Up to 17 personas take a decision apart, and a chair rules."""
    installation, request, output = read_options(invocation, given)
    modes = [mode for mode in _COUNCIL_MODES if given.get(mode) or given["mode"] == mode]
    if modes[1:]:
        raise CrucibleError("error.two_modes", modes=", ".join(modes))
    texts = {name: clean_argument(given[name] or "") for name in ("bench", "action", "new")}
    options = chosen(
        mode="".join(modes), personas=tuple(map(clean_argument, given["persona"])), **texts
    )
    request = replace(request, format="council", options=options)
    request = with_question(invocation, installation, request, given["question"])
    if len(given["persona"]) == 1 and not given["bench"]:
        request = request.with_defaults(mode="solo")
    return launch(installation, request, output)


@click.command()
@click.argument("target", required=False)
@click.option(
    "--lens",
    multiple=True,
    metavar="NAME",
    help="security, performance, architecture or product. Repeatable.",
)
@click.option("--rounds", type=int, help="1 to 3. Default: 2.")
@click.option("--base", metavar="REF", help="Review all that has changed since this branch point.")
@click.option(
    "--fail-on",
    type=click.Choice(["revise", "block"], case_sensitive=False),
    help="Be a gate: exit 3 on this verdict or a worse one. Implies --plain.",
)
@session_options
def review(invocation: Invocation, /, target: str | None, **given: Any) -> int:
    """Lenses review a file, a git range, a question, or the uncommitted changes.

    A TARGET of - is a patch on stdin.
    """
    installation, request, output = read_options(invocation, given)
    options = chosen(
        lenses=tuple(map(clean_argument, given["lens"])),
        base=given["base"],
        fail_on=given["fail_on"],
    )
    request = replace(request, format="review", options=options)
    request = (
        _from_stdin(request)
        if target == "-"
        else with_question(invocation, installation, request, target)
    )
    return launch(
        installation, request, replace(output, plain=output.plain or bool(given["fail_on"]))
    )


def _from_stdin(request: SessionRequest) -> SessionRequest:
    """A patch or, if it is nothing like one, a question."""
    import msgspec

    from crucible_tui.storage.files import clean_text
    from crucible_tui.workspace.targets import PATCH_BYTES, read_patch

    data = piped(PATCH_BYTES)
    try:
        target = msgspec.to_builtins(read_patch(data, "stdin"))
    except CrucibleError as error:
        if error.message.key != "error.not_a_diff" or len(data) > 4 * limits.QUESTION_CHARACTERS:
            raise
        question = clean_text(data, "stdin").strip()
        if not question.endswith(("?", "？")):
            raise
        return replace(request, question=question)
    return request.with_options(target=target)


@click.command()
@click.argument("question", required=False)
@lanes_option
@parallel_option
@flag("--single-voice", help="With only one family, give its one opinion.")
@session_options
def panel(invocation: Invocation, /, **given: Any) -> int:
    """One model from each vendor family answers blind, then critiques the others."""
    installation, request, output = read_options(invocation, given)
    options = chosen(
        lanes=tuple(map(clean_argument, given["lane"])), single_voice=given["single_voice"]
    )
    request = replace(request, format="panel", options=options)
    return launch(
        installation, with_question(invocation, installation, request, given["question"]), output
    )


COMMANDS = [debate, council, review, panel]
