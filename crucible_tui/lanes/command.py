"""Any program: the prompt goes to its standard input, and its standard output is the reply."""

from __future__ import annotations

import codecs
from collections.abc import AsyncGenerator

from crucible_tui.core.lane import Finish, LaneInfo, Piece, Request, Text
from crucible_tui.lanes.agent import Program, prompt_of
from crucible_tui.lanes.faults import agent_fault

_LONGEST_COMPLAINT = 300


class CommandLane:
    def __init__(self, info: LaneInfo, program: Program) -> None:
        self.info, self._program = info, program

    async def ready(self) -> None:
        """Each turn starts a process of its own."""

    async def stream(self, request: Request) -> AsyncGenerator[Piece, None]:
        decoder, opening = codecs.getincrementaldecoder("utf-8-sig")("replace"), ""
        async with self._program.running(request) as (child, _):
            # Not drained: the loop feeds the pipe as it empties, so one never read blocks nothing.
            child.stdin.write(prompt_of(request).encode(errors="replace"))
            child.stdin.close()
            while not child.stdout.at_eof():
                data = await child.stdout.read(16_384)
                if text := decoder.decode(data, final=child.stdout.at_eof()):
                    opening = (opening + text)[: _LONGEST_COMPLAINT + 1]
                    yield Text(text)
            status = await child.exited()
        if status:
            # Some programs complain on standard output. A long text there is a reply, not that.
            complaint = opening if len(opening) <= _LONGEST_COMPLAINT else ""
            raise agent_fault(f"{complaint} {child.last_words}", "crashed")
        yield Finish()

    async def close(self) -> None:
        """A process ends with its turn's stream."""
