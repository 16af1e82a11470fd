"""The commands that start a session."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from crucible_tui.cli.console import Invocation, piped, question_from
from crucible_tui.cli.options import FILE, Output, flag, log_option, read_options, session_options
from crucible_tui.core.messages import CrucibleError
from crucible_tui.core.text import clean
from crucible_tui.desk.desk import Desk
from crucible_tui.desk.orders import Order, read_phrase


def with_question(invocation: Invocation, desk: Desk, order: Order, argument: str | None) -> Order:
    """The order with its question. A phrase for this very format is dropped from it."""
    if invocation.start:
        return order.started_by(invocation.start)
    question = question_from(argument)
    start = read_phrase(desk, question) if question else None
    if start and start.format == order.format:
        return order.started_by(start)
    return replace(order, question=question)


def launch(desk: Desk, order: Order, output: Output) -> int:
    if output.in_room:
        from crucible_tui.ui import open_room

        return open_room(desk, order)
    if not order.has_subject:
        raise CrucibleError("error.no_question")
    from crucible_tui.cli.unattended import Unattended

    return Unattended(desk, output).start(order)


def chosen(**options: Any) -> dict[str, Any]:
    """The options that were given, so that defaults and phrases can fill in the others."""
    given = {name: value for name, value in options.items() if value or type(value) is int}
    return {name: list(value) if type(value) is tuple else value for name, value in given.items()}


def _conversation(source: Path) -> str:
    from crucible_tui.storage.conversation import read_conversation
    from crucible_tui.storage.files import decode, read_text

    text = clean(decode(piped(), "stdin").text) if str(source) == "-" else read_text(source)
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
    desk, order, output = read_options(invocation, given)
    if order.arguments and given["mode"] == "quick":
        raise CrucibleError("error.argue_quick")
    order = with_question(invocation, desk, order, given["question"])
    conversation = _conversation(source) if source else None
    if source and order.question:
        # The topic is stated, so the conversation is only background.
        order, conversation = replace(order, context=(*order.context, source)), None
    options = chosen(
        mode="participatory" if order.arguments else given["mode"],
        extended=given["extended"],
        personas=given["persona"],
        double_check=given["double_check"],
        conversation=conversation,
    )
    return launch(desk, replace(order, options=order.options | options), output)


COMMANDS = [debate]
