"""The smallest call that shows whether a lane works."""

from __future__ import annotations

import asyncio
import time
from contextlib import aclosing

from crucible_tui.core.chat import SystemMessage, UserMessage
from crucible_tui.core.lane import ErrorLine, Finish, Lane, LaneError, Request, Text

_MESSAGES = (SystemMessage("This is a connection test."), UserMessage("Reply with: ok"))
_REQUEST = Request("doctor/ping/0/doctor", _MESSAGES, 16)
_LONGEST_SECONDS = 120


async def ping(lane: Lane) -> float:
    """The seconds that an answer took. Raises LaneError, and never tries again."""
    await lane.ready()
    begun, spoke, said = time.monotonic(), False, ""
    allowed = min(lane.info.first_word_timeout, _LONGEST_SECONDS)
    try:
        async with asyncio.timeout(allowed), aclosing(lane.stream(_REQUEST)) as pieces:
            async for piece in pieces:
                spoke = spoke or (isinstance(piece, Text) and bool(piece.text.strip()))
                said = f": {piece.text}" if isinstance(piece, ErrorLine) else ""
                if isinstance(piece, Finish):
                    # A reasoning model spends so low a cap on thinking, but it has answered.
                    if spoke or piece.truncated:
                        return time.monotonic() - begun
                    raise LaneError("empty")
    except TimeoutError:
        raise LaneError("silence", f"{allowed:g} s{said}") from None
    raise LaneError("cut")
