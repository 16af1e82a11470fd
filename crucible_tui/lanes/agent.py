"""An agent program's life: started for one turn, and ended with all that it started."""

from __future__ import annotations

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from msgspec import Struct

from crucible_tui.core.chat import AssistantMessage
from crucible_tui.core.lane import Request
from crucible_tui.core.prompt import Material
from crucible_tui.core.text_calls import without_tools
from crucible_tui.lanes.faults import fault
from crucible_tui.lanes.keys import Keys
from crucible_tui.storage.processes import Child

# A git hook sets these, and they would point the agent's git at the user's own checkout.
_GIT_PLACES = (
    "GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR",
    "GIT_PREFIX", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE",
    "GIT_QUARANTINE_PATH", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_CONFIG",
)  # fmt: skip


def prompt_of(request: Request) -> str:
    """The conversation as one text. An agent has a system prompt of its own, so ours opens it."""
    parts = (
        Material("Your earlier answer", message.text).fenced()
        if isinstance(message, AssistantMessage)
        else message.text
        for message in without_tools(request.messages, request.tools)
    )
    return "\n\n".join(filter(None, parts)) + "\n"


class Program(Struct, frozen=True):
    argv: list[str]
    key_variable: str | None
    keys: Keys

    @asynccontextmanager
    async def running(self, request: Request) -> AsyncIterator[tuple[Child, Path]]:
        """The program and its folder: the request's own, or else an empty one."""
        env: dict[str, str | None] = {**dict.fromkeys(_GIT_PLACES), "CRUCIBLE_TURN": request.turn}
        if self.key_variable:
            env[self.key_variable] = self.keys.require(self.key_variable)
        async with AsyncExitStack() as stack:
            try:
                folder = (
                    request.work_dir.folder.absolute() if request.work_dir else _empty_folder(stack)
                )
                child = await Child.start(self.argv, cwd=folder, env=env)
            except OSError as error:
                raise fault("start", str(error)) from error
            stack.push_async_callback(child.stop)
            stack.callback(asyncio.create_task(_end_with_program(child)).cancel)
            yield child, folder


def _empty_folder(stack: AsyncExitStack) -> Path:
    made = tempfile.TemporaryDirectory(prefix="crucible-", ignore_cleanup_errors=True)
    return Path(stack.enter_context(made))


async def _end_with_program(child: Child) -> None:
    """What it left running may hold its output open, and a reader would wait for ever."""
    await child.exited()
    await child.stop()
