"""The commands of the four code moves."""

from __future__ import annotations

from typing import Any

import click
from msgspec.structs import replace

from crucible_tui.cli.console import Invocation, clean_argument
from crucible_tui.cli.options import (
    FILE,
    complete_lane,
    consent_options,
    lanes_option,
    parallel_option,
    read_options,
    session_options,
    stacked,
)
from crucible_tui.cli.starting import chosen, launch, with_question
from crucible_tui.core.messages import CrucibleError

_POSITIVE = click.FloatRange(0, 1e6, min_open=True)
_task = click.argument("task", required=False)
_judge = click.option(
    "--judge", metavar="LANE", shell_complete=complete_lane, help="The judge's lane."
)
_shared = stacked(
    click.option(
        "--criterion", multiple=True, metavar="TEXT", help="A yes/no criterion. Give 3 to 7."
    ),
    click.option("--rubric", type=FILE, help="A file of criteria, one a line or list item."),
    click.option(
        "--verify", multiple=True, metavar="CMD", help="Repeatable. Default: detected. '' for none."
    ),
    click.option("--setup", multiple=True, metavar="CMD", help="Run in each new worktree."),
    click.option(
        "--time-limit", type=_POSITIVE, metavar="SECONDS", help="For each command. Default: 600."
    ),
    click.option(
        "--max-steps", type=click.IntRange(1, 1000), help="For a tool loop's turn. Default: 40."
    ),
    click.option(
        "--max-cost", type=_POSITIVE, metavar="USD", help="For a tool loop's turn. Default: 2."
    ),
    consent_options,
    session_options,
)


def _start(invocation: Invocation, name: str, given: dict[str, Any]) -> int:
    installation, request, output = read_options(invocation, given)
    lists = {
        key: tuple(map(clean_argument, given.get(key, ()))) for key in ("verify", "setup", "scope")
    }
    numbers = {key: given.get(key) for key in ("cap", "time_limit", "max_steps", "max_cost")}
    lists |= {key: tuple(filter(None, lists[key])) for key in ("setup", "scope")}
    judge = given.get("judge") and clean_argument(given["judge"])
    lanes = tuple(map(clean_argument, given.get("lane", ())))
    if "" in lanes or judge == "":
        raise CrucibleError("error.empty_seat")
    options = chosen(lanes=lanes, judge=judge, **lists, **numbers)
    if given["criterion"] or given["rubric"]:
        from crucible_tui.formats.code.setup import read_rubric
        from crucible_tui.storage.files import read_text

        listed = read_rubric(read_text(given["rubric"].expanduser())) if given["rubric"] else []
        options["criteria"] = [*listed, *map(clean_argument, given["criterion"])]
    request = replace(request, format=name, options=options)
    return launch(
        installation, with_question(invocation, installation, request, given["task"]), output
    )


@click.command()
@_task
@click.option(
    "--executor",
    "lane",
    multiple=True,
    metavar="LANE",
    shell_complete=complete_lane,
    help="Repeat it to have several try round 1.",
)
@_judge
@click.option("--cap", type=int, help="Revisions: 2 by default, 3 at most.")
@click.option("--scope", multiple=True, metavar="GLOB", help="The files that may change.")
@_shared
def loop(invocation: Invocation, /, **given: Any) -> int:
    """An executor revises until a judge from another family lets it pass."""
    return _start(invocation, "loop", given)


@click.command()
@stacked(_task, lanes_option, _judge, parallel_option, _shared)
def forge(invocation: Invocation, /, **given: Any) -> int:
    """Every lane implements a task and reviews another's diff. You pick the winner."""
    return _start(invocation, "forge", given)


@click.command()
@stacked(_task, lanes_option, _judge, parallel_option, _shared)
def race(invocation: Invocation, /, **given: Any) -> int:
    """Several attempts are scored on one rubric, and the best that builds wins."""
    return _start(invocation, "race", given)


@click.command()
@stacked(_task, _shared)
def relay(invocation: Invocation, /, **given: Any) -> int:
    """Plan, architect, implement, review. Pin each with --seat, as in --seat plan=LANE."""
    return _start(invocation, "relay", given)


COMMANDS = [loop, forge, race, relay]
