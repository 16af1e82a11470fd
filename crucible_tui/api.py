"""The Python API: `run` for a script, and the names that go with `Crucible`."""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import Any

from crucible_tui.service.callbacks import AskCallback, Question
from crucible_tui.service.crucible import Crucible, OnEvent
from crucible_tui.service.errors import (
    Error,
    IncompleteError,
    InputError,
    OutputError,
    SessionError,
)
from crucible_tui.service.plan import Plan
from crucible_tui.service.updates import Update
from crucible_tui.views.result import Result

__all__ = [
    "Crucible",
    "Error",
    "IncompleteError",
    "InputError",
    "OutputError",
    "Plan",
    "Question",
    "Result",
    "SessionError",
    "Update",
    "run",
]


def run(
    format: str,
    question: str = "",
    *,
    home: str | Path | None = None,
    cwd: str | Path | None = None,
    on_event: OnEvent | None = None,
    ask: AskCallback | None = None,
    **options: Any,
) -> Result:
    """Run one session to its end. Where an event loop is running already, use `Crucible`."""

    async def whole() -> Result:
        async with Crucible(home=home, cwd=cwd) as crucible:
            plan = crucible.plan(format, question, **options)
            return await crucible.run(plan, on_event=on_event, ask=ask)

    return asyncio.run(whole())
