"""Our side of one turn with an ACP agent. The only module that imports the protocol's library."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, cast

import acp
from acp import schema
from pydantic import ValidationError

from crucible_tui import __version__
from crucible_tui.core.lane import Activity, Finish, LaneError, Piece, Text, WorkDir
from crucible_tui.core.messages import CrucibleError
from crucible_tui.lanes import agent_files
from crucible_tui.lanes.agent_actions import AgentAction
from crucible_tui.lanes.faults import agent_fault, fault
from crucible_tui.storage.processes import Child

# With no handler, the library's tracebacks about an agent's mistakes would land on the screen.
logging.getLogger("acp").addHandler(logging.NullHandler())

_AUTH_REQUIRED = acp.RequestError.auth_required().code
# Offered to a speaker too: an agent that is not offered files opens them itself, unasked.
_FILES = schema.FileSystemCapabilities(read_text_file=True, write_text_file=True)


class AcpClient:
    """Our side of one turn. The library calls the methods named after the protocol's own."""

    def __init__(self, child: Child, work_dir: WorkDir | None, patience: float) -> None:
        self._child, self._work_dir, self._patience = child, work_dir, patience
        self._news: asyncio.Queue[Piece | Exception] = asyncio.Queue()
        self._calls: dict[str, AgentAction] = {}
        self._spoke = self._interrupted = False

    async def hold(self, folder: Path, prompt: str) -> AsyncGenerator[Piece, None]:
        agent = acp.connect_to_agent(cast(acp.Client, self), self._child.stdin, self._child.stdout)
        asking = asyncio.create_task(self._ask(agent, folder, prompt))
        try:
            while not isinstance(news := await self._news.get(), Finish):
                if isinstance(news, Exception):
                    raise news
                yield news
            yield news
        finally:
            asking.cancel()
            await agent.close()

    async def _ask(self, agent: acp.Agent, folder: Path, prompt: str) -> None:
        try:
            await agent.initialize(
                protocol_version=acp.PROTOCOL_VERSION,
                client_capabilities=schema.ClientCapabilities(fs=_FILES),
                client_info=schema.Implementation(name="crucible", version=__version__),
            )
            session = await agent.new_session(cwd=str(folder), mcp_servers=[])
            message = schema.TextContentBlock(type="text", text=prompt)
            answer = await agent.prompt(session_id=session.session_id, prompt=[message])
            self._news.put_nowait(_ending(answer))
        except acp.RequestError as error:
            words = f"{error}: {error.data}" if error.data else str(error)
            logged_out = error.code == _AUTH_REQUIRED
            self._news.put_nowait(agent_fault(words, "login" if logged_out else "server"))
        except OSError:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._child.exited(), 1)  # For its own exit status.
            await self._child.stop()
            self._news.put_nowait(agent_fault(self._child.last_words, "crashed"))
        except ValidationError as error:
            self._news.put_nowait(fault("start", f"its answer is not ACP: {error.title}"))
        except Exception as error:
            self._news.put_nowait(error)

    async def session_update(self, session_id: str, update: Any, **_: Any) -> None:
        piece: Piece = Activity()
        if isinstance(update, schema.AgentMessageChunk):
            if isinstance(update.content, schema.TextContentBlock) and update.content.text:
                # What is said before and after a tool call would otherwise run together.
                piece = Text(("\n\n" if self._interrupted else "") + update.content.text)
                self._spoke, self._interrupted = True, False
        elif isinstance(update, schema.ToolCallStart):
            piece, self._interrupted = Activity(self._noted(update).doing), self._spoke
        elif isinstance(update, schema.ToolCallProgress):
            self._noted(update)
        self._news.put_nowait(piece)

    def _noted(
        self, news: schema.ToolCallStart | schema.ToolCallProgress | schema.ToolCallUpdate
    ) -> AgentAction:
        """Each message about a call holds only what has changed."""
        call = self._calls.setdefault(news.tool_call_id, AgentAction())
        call.kind, call.title = news.kind or call.kind, news.title or call.title
        call.arguments = call.arguments if news.raw_input is None else news.raw_input
        edits = [c for c in news.content or [] if isinstance(c, schema.FileEditToolCallContent)]
        call.places += [place.path for place in news.locations or []] + [e.path for e in edits]
        return call

    async def request_permission(
        self,
        session_id: str,
        tool_call: schema.ToolCallUpdate,
        options: list[schema.PermissionOption],
        **_: Any,
    ) -> schema.RequestPermissionResponse:
        # Never an "always": the agent would remember it beyond this turn, and stop asking.
        offered = {option.kind: option.option_id for option in options}
        allowed = "allow_once" in offered and await self._allows(self._noted(tool_call))
        chosen = offered.get("allow_once" if allowed else "reject_once")
        return schema.RequestPermissionResponse(
            outcome=schema.DeniedOutcome(outcome="cancelled")
            if chosen is None
            else schema.AllowedOutcome(outcome="selected", option_id=chosen)
        )

    async def _allows(self, call: AgentAction) -> bool:
        if self._work_dir is None:
            return False
        if call.keeps_to_files_in(self._work_dir.folder):
            return True
        waiting = asyncio.create_task(self._show_life())
        try:
            return await self._work_dir.permit(call.description)
        except Exception as error:
            # The library would hand it to the agent, and the turn would go on.
            self._news.put_nowait(error)
            return False
        finally:
            waiting.cancel()

    async def _show_life(self) -> None:
        """The time that the user takes to answer is not the agent's silence."""
        while True:
            self._news.put_nowait(Activity())
            await asyncio.sleep(min(1, self._patience / 4))

    async def read_text_file(
        self,
        session_id: str,
        path: str,
        line: int | None = None,
        limit: int | None = None,
        **_: Any,
    ) -> schema.ReadTextFileResponse:
        with self._serving(path) as folder:
            return schema.ReadTextFileResponse(content=agent_files.read(folder, path, line, limit))

    async def write_text_file(
        self, session_id: str, path: str, content: str, **_: Any
    ) -> schema.WriteTextFileResponse:
        with self._serving(path) as folder:
            agent_files.write(folder, path, content)
        return schema.WriteTextFileResponse()

    @contextmanager
    def _serving(self, path: str) -> Iterator[Path]:
        self._news.put_nowait(Activity())
        try:
            if self._work_dir is None:
                raise PermissionError("this seat only speaks, and has no files")
            yield self._work_dir.folder
        except FileNotFoundError as error:
            raise acp.RequestError.resource_not_found(path) from error
        except (OSError, CrucibleError) as error:
            reason = str(error) if isinstance(error, OSError) else f"{path} is binary or too large"
            raise acp.RequestError(acp.RequestError.invalid_params().code, reason) from error


def _ending(answer: schema.PromptResponse) -> Finish | LaneError:
    reason, usage = answer.stop_reason, answer.usage
    if reason in ("refusal", "cancelled"):
        return fault("refused" if reason == "refusal" else "cut", reason)
    if usage is None:
        return Finish(reason != "end_turn")
    # Without the cached part, it would look as if the model had not read the whole prompt.
    read = usage.input_tokens + (usage.cached_read_tokens or 0) + (usage.cached_write_tokens or 0)
    return Finish(reason != "end_turn", read, usage.output_tokens)
