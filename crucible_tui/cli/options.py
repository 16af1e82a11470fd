"""The options that every command which runs a session takes."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import click
from msgspec import Struct

from crucible_tui.cli.console import Invocation, clean_argument, has_terminal
from crucible_tui.core.messages import CrucibleError
from crucible_tui.service.installation import Installation
from crucible_tui.service.request import SessionRequest

F = TypeVar("F", bound=Callable[..., Any])
FILE = click.Path(path_type=Path, readable=False)


def _completing(names: Callable[[Installation], list[str]]) -> Callable[..., list[str]]:
    def complete(_context: object, _parameter: object, begun: str) -> list[str]:
        with suppress(CrucibleError):
            return [name for name in names(Installation()) if name.startswith(begun)]
        return []

    return complete


complete_lane = _completing(lambda installation: [*installation.config.lanes, "embedded"])
complete_session = _completing(lambda installation: installation.store.ids()[::-1][:50])


def stacked(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def flag(*names: str, help: str) -> Callable[[F], F]:
    return click.option(*names, is_flag=True, help=help)


lang_option = click.option(
    "--lang",
    metavar="en|ko",
    shell_complete=_completing(lambda installation: installation.locales.codes),
    help="The language of the interface and the seats.",
)
json_option: Callable[[Any], Any] = flag("--json", "as_json", help="Print the result as JSON.")
log_option: Callable[[Any], Any] = flag("--log", help="Add the ruling to the decision log.")
plain_option: Callable[[Any], Any] = flag("--plain", help="Print text instead of opening the room.")
lanes_option = click.option(
    "--lane",
    multiple=True,
    metavar="NAME",
    shell_complete=complete_lane,
    help="Seat this lane. Repeatable. Default: one of each family.",
)
parallel_option = click.option(
    "--parallel", type=click.IntRange(1), help="Calls in flight at once. Default: 3."
)
consent_options = stacked(
    flag("--allow-commands", help="In a code move, let commands run without asking."),
    flag("--apply", help="Without the room, apply an accepted change to your files."),
)
session_argument = click.argument("session", required=False, shell_complete=complete_session)
session_options = stacked(
    click.option(
        "--model",
        metavar="NAME",
        shell_complete=complete_lane,
        help="Every seat's lane: a lane's name, a litellm model, or 'embedded'.",
    ),
    click.option("--seat", multiple=True, metavar="SEAT=LANE", help="One seat's lane. Repeatable."),
    click.option("--context", multiple=True, type=FILE, help="A file for the seats. Repeatable."),
    flag("--no-context", help="Leave out values.md, constraints.md and decision-log.md."),
    lang_option,
    click.option("--budget", metavar="USD", help="Stop before the call that would pass this."),
    flag("--transcript", help="Write a Markdown transcript."),
    flag("--dry-run", help="Show the seats, files and estimate, and spend nothing."),
    plain_option,
    json_option,
    click.pass_obj,
)


class Output(Struct, frozen=True):
    plain: bool = False
    as_json: bool = False
    dry_run: bool = False

    @property
    def in_room(self) -> bool:
        return not (self.plain or self.as_json or self.dry_run) and has_terminal()


def _budget(text: str | None) -> float | None:
    if text is None:
        return None
    with suppress(ValueError):
        if 0 <= (amount := float(text.strip().removeprefix("$"))) < math.inf:
            return amount
    raise CrucibleError("error.budget", value=text)


def _pins(pairs: tuple[str, ...]) -> dict[str, str]:
    pins = {}
    for pair in pairs:
        seat, _, lane = clean_argument(pair).partition("=")
        if not (seat.strip() and lane.strip()):
            raise CrucibleError("error.seat_syntax", value=pair)
        pins[seat.strip()] = lane.strip()
    return pins


def read_options(
    invocation: Invocation, given: dict[str, Any]
) -> tuple[Installation, SessionRequest, Output]:
    installation = invocation.installation(given["lang"])
    request = SessionRequest(
        model=given["model"] and clean_argument(given["model"]),
        seats=_pins(given["seat"]),
        context=tuple(path.expanduser() for path in given["context"]),
        no_context=given["no_context"],
        language=given["lang"] and installation.strings.language,
        rounds=given.get("rounds"),
        arguments=tuple(map(clean_argument, given.get("argue", ()))),
        budget=_budget(given["budget"]),
        parallel=given.get("parallel"),
        transcript=given["transcript"],
        log=given.get("log", False),
        allow_commands=given.get("allow_commands", False),
        apply=given.get("apply", False),
    )
    return installation, request, Output(given["plain"], given["as_json"], given["dry_run"])
