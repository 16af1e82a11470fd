"""The command that measures the debate against a vote."""

from __future__ import annotations

import time
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from crucible_tui.cli import console
from crucible_tui.cli.console import Invocation, show, show_aside
from crucible_tui.cli.options import (
    FILE,
    complete_lane,
    flag,
    json_option,
    lang_option,
    read_options,
)
from crucible_tui.core.messages import Halt
from crucible_tui.service.request import SessionRequest

if TYPE_CHECKING:
    from crucible_tui.evaluation.trials import Evaluation
    from crucible_tui.service.open_session import OpenSession

_COUNT = click.IntRange(min=1)
# Every call goes to the one lane and reads no file, or the comparison would not be fair.
_FIXED = {"seat": (), "context": (), "no_context": True, "transcript": False, "plain": True}


@click.command()
@click.argument("file", type=FILE)
@click.option(
    "--model",
    metavar="LANE",
    required=True,
    shell_complete=complete_lane,
    help="Every call's lane.",
)
@click.option("--limit", type=_COUNT, metavar="N", help="Take only the first N questions.")
@click.option(
    "--minutes",
    type=click.FloatRange(min=0, min_open=True),
    metavar="M",
    help="Begin no new question after this long.",
)
@click.option("--rounds", type=_COUNT, metavar="N", default=2, help="Of each debate. Default: 2.")
@click.option("--budget", metavar="USD", help="Stop before the call that would pass this.")
@click.option("--keep", type=FILE, metavar="FOLDER", help="Keep the sessions here, to be read.")
@flag("--dry-run", help="Show the calls and the estimate, and spend nothing.")
@lang_option
@json_option
@click.pass_obj
def evaluate(invocation: Invocation, /, file: Path, keep: Path | None, **given: Any) -> int:
    """Compare one call, a majority vote and the debate.

    FILE is JSON Lines, each with a "question" and a yes/no "answer".
    """
    from tempfile import TemporaryDirectory

    from crucible_tui.cli.unattended import Unattended
    from crucible_tui.evaluation.questions import read_questions
    from crucible_tui.evaluation.trials import Evaluation
    from crucible_tui.service.open_session import begin

    installation, request, output = read_options(invocation, given | _FIXED)
    questions = read_questions(file.expanduser())[: given["limit"]]
    with nullcontext(keep.expanduser()) if keep else TemporaryDirectory() as folder:
        run = Evaluation(installation, request, questions, Path(folder))
        work = partial(_work, run, given["minutes"], output.as_json)
        return Unattended(installation, output).conduct(
            request, run.plan, partial(begin, run.installation), work
        )


async def _work(
    run: Evaluation,
    minutes: float | None,
    as_json: bool,
    ballot_box: OpenSession,
    _: SessionRequest,
) -> int:
    import asyncio

    from crucible_tui.evaluation.report import as_text, progress_line
    from crucible_tui.evaluation.scores import score
    from crucible_tui.views.data import SCHEMA, dumps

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
        "grammar": seat.small,
        "rounds": run.request.rounds,
        "seconds": round(time.monotonic() - started),
        "of": count,
        **score(run.trials, run.usage),
    }
    show(dumps(result) if as_json else as_text(result, t))
    return exit_status


COMMANDS = [evaluate]
