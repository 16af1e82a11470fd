"""The command that measures the debate against a vote."""

from __future__ import annotations

import asyncio
import time
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from crucible_tui.cli import console
from crucible_tui.cli.console import Invocation, show, show_aside
from crucible_tui.cli.options import (
    FILE,
    complete_lane,
    flag,
    json_option,
    lang_option,
    split_output,
)
from crucible_tui.cli.unattended import Unattended
from crucible_tui.core.messages import Halt
from crucible_tui.evaluation.questions import read_questions
from crucible_tui.evaluation.report import as_text, progress_line
from crucible_tui.evaluation.scores import score
from crucible_tui.evaluation.trials import Evaluation
from crucible_tui.service.open_session import OpenSession
from crucible_tui.service.request import read_shared
from crucible_tui.views.result import SCHEMA, dumps

_COUNT = click.IntRange(min=1)


@click.command()
@click.argument("file", type=FILE)
@click.option(
    "--model",
    metavar="MODEL",
    required=True,
    shell_complete=complete_lane,
    help="The model for every call.",
)
@click.option("--limit", type=_COUNT, metavar="N", help="Take only the first N questions.")
@click.option(
    "--minutes",
    type=click.FloatRange(min=0, min_open=True),
    metavar="M",
    help="Begin no new question after this long.",
)
@click.option(
    "--rounds", type=_COUNT, metavar="N", default=2, help="The rounds of each debate. Default: 2."
)
@click.option("--budget", metavar="USD", help="Stop before the call that could exceed this.")
@click.option("--keep", type=FILE, metavar="FOLDER", help="Keep the sessions here, to be read.")
@flag("--dry-run", help="Show the calls and the estimate, and spend nothing.")
@lang_option
@json_option
@click.pass_obj
def evaluate(
    invocation: Invocation,
    /,
    file: Path,
    keep: Path | None,
    limit: int | None,
    minutes: float | None,
    **given: Any,
) -> int:
    """Compare one call, a majority vote and the debate.

    FILE is JSON Lines, each with a "question" and a yes/no "answer".
    """
    installation = invocation.installation(given["lang"])
    options, output = split_output(given)
    questions = read_questions(file.expanduser())[:limit]
    asked = read_shared(installation, options, ("rounds",))
    with nullcontext(keep.expanduser()) if keep else TemporaryDirectory() as folder:
        run = Evaluation(installation, asked, questions, Path(folder))
        work = partial(_work, run, minutes, output.as_json)
        return Unattended(run.installation, output).conduct(run.plan, work)


async def _work(
    run: Evaluation,
    minutes: float | None,
    as_json: bool,
    ballot_box: OpenSession,
) -> int:
    t, started, count = run.installation.strings, time.monotonic(), len(run.questions)
    status, exit_status = "finished", console.FINISHED
    try:
        for done, question in enumerate(run.questions, 1):
            show_aside(progress_line(await run.put(question, ballot_box), done, count, t))
            if minutes and time.monotonic() - started >= 60 * minutes:
                break
    except asyncio.CancelledError:
        status, exit_status = "interrupted", console.INTERRUPTED
    except Halt as halt:
        status, exit_status = "incomplete", console.NO_RULING
        # The session's own reasons speak of resuming it, which an evaluation can't do.
        causes = [reason for reason in halt.reasons if not reason.key.startswith("halt.")]
        for cause in causes:
            show_aside(t.render(cause))
        show_aside(t("evaluation.stopped" if causes else "evaluation.budget"))
    seat = ballot_box.state.table[-1]
    result = {
        "schema": SCHEMA,
        "status": status,
        "model": seat.model,
        "grammar": run.installation.lanes.info(seat.lane).capabilities.grammar,
        "rounds": run.request.rounds,
        "seconds": round(time.monotonic() - started),
        "of": count,
        **score(run.trials, run.usage),
    }
    show(dumps(result) if as_json else as_text(result, t))
    return exit_status


COMMANDS = [evaluate]
