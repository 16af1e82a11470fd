"""The tools with which a plain model reads and edits a worktree."""

from __future__ import annotations

import asyncio
import errno
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from crucible_tui.core.chat import Tool, ToolCall
from crucible_tui.core.evidence import PASSAGES_FOUND, Searchable
from crucible_tui.core.floor import Cue
from crucible_tui.core.lane import Shape, WorkDir
from crucible_tui.core.messages import CrucibleError
from crucible_tui.core.prompt import Material
from crucible_tui.core.text import spelt_out
from crucible_tui.engine.code_workspace import LiveCodeWorkspace
from crucible_tui.engine.tool_loop import DONE
from crucible_tui.workspace.tools import REPLY_CHARACTERS, FileTools

_FILE = "a file, relative to the repository"
_READING = (
    Tool("list", "Lists the files.", {}, {"path": "a folder to keep to"}),
    Tool("read", "Shows a file.", {"path": _FILE}, {"start": "the line number to read on from"}),
    Tool(
        "search",
        "Finds lines in the files.",
        {"pattern": "a regular expression"},
        {"path": "a folder to keep to"},
    ),
)
_EDITING = (
    Tool(
        "replace",
        "Changes part of a file.",
        {"path": _FILE, "old": "text that occurs exactly once", "new": "its replacement"},
    ),
    Tool("write", "Creates or overwrites a file.", {"path": _FILE, "text": "its whole content"}),
)
_RUN = Tool("run", "Runs a command, which the user must approve.", {"command": "a shell command"})
_EDITS = [tool.name for tool in _EDITING]
_WORDS_A_STEP, _WORDS_A_GUIDED_STEP = 2000, 200
# The machine's faults, which no other call from the model would mend.
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EFBIG, errno.EIO, errno.EACCES)
_MOST_GUIDED_CHOICES, _MOST_FILES_SHOWN = 40, 3
_FILE_NAME = re.compile(r"[\w./-]*\w\.[A-Za-z][A-Za-z0-9]*")
# A small model copies any example that it is shown, so it gets words, and a grammar for the form.
_GUIDED_WORDS = {
    "read": "read a file",
    "write": "write the whole new text of a file",
    "done": "say that you are done, with a summary",
}


class WorktreeTools(Struct):
    """The toolbox of an executor or, if `read_only`, of a planner."""

    workspace: LiveCodeWorkspace
    work_dir: WorkDir
    seat: str
    read_only: bool
    holds_earlier_work: bool
    # The user's long documents, which `search` and `read` reach too.
    attached: Sequence[Searchable]

    @property
    def tools(self) -> tuple[Tool, ...]:
        return _READING if self.read_only else (*_READING, *_EDITING, _RUN)

    @property
    def must_answer(self) -> bool:
        return self.read_only

    def first_look(self) -> list[Material]:
        listing = FileTools(self.work_dir.folder).list()
        return [Material("The repository's files", listing, priority=0)]

    def offer(self, cue: Cue, made: Sequence[ToolCall]) -> Cue:
        return replace(cue, words=_WORDS_A_STEP)

    async def restore(self, call: ToolCall) -> None:
        if call.name in _EDITS and not self.holds_earlier_work:
            with suppress(OSError, ValueError):
                await self.use(call)

    async def use(self, call: ToolCall) -> str:
        given = call.values
        if call.name == _RUN.name:
            return await self._run(given["command"])
        tool = next(tool for tool in (*_READING, *_EDITING) if tool.name == call.name)
        arguments = {key: given[key] for key in tool.required}
        for key in filter(given.get, tool.optional):
            arguments[key] = (int if key == "start" else str)(str(given[key]))
        method: Callable[..., str] = getattr(FileTools(self.work_dir.folder), call.name)
        if call.name not in _EDITS:
            return await asyncio.to_thread(self._look, call.name, method, arguments)
        # An edit is not awaited, so that no interruption can come between it and its record.
        try:
            return method(**arguments)
        except OSError as error:
            if error.errno not in _DISK_FAULTS:
                raise
            folder = str(self.work_dir.folder)
            raise CrucibleError("error.write", file=folder, detail=error.strerror) from error

    def _look(self, tool: str, method: Callable[..., str], arguments: dict[str, Any]) -> str:
        found = []
        for files in self.attached:
            if tool == "search" and "path" not in arguments:
                found += files.search(arguments["pattern"], PASSAGES_FOUND)
            elif tool == "read" and not os.path.lexists(self.work_dir.folder / arguments["path"]):
                with suppress(ValueError):
                    found += files.read(arguments["path"], str(arguments.get("start", "")))
        passages = [f"Passage of {one.name}, {one.place_at(0)}:\n{one.text}" for one in found]
        own = [] if passages and tool == "read" else [method(**arguments)]
        return "\n\n".join([*own, *passages])

    async def _run(self, command: str) -> str:
        if not await self.work_dir.permit(f"execute: {spelt_out(command)}"):
            raise PermissionError("The user did not allow it. Go on without it.")
        check = await self.workspace.run(self.seat, command)
        how = "Ran out of time" if check.timed_out else "Passed" if check.passed else "Failed"
        return f"{how}.\n{check.output[:REPLY_CHARACTERS]}"


class GuidedWorktreeTools(WorktreeTools):
    """The toolbox of a small model, which a grammar holds to a few choices at each step."""

    task: str
    _files: list[str] = field(default_factory=list)
    _shown: list[str] = field(default_factory=list)

    @property
    def _named_files(self) -> list[str]:
        return list(dict.fromkeys(_FILE_NAME.findall(self.task)))

    def first_look(self) -> list[Material]:
        """It can't find its way, so it is handed the files that the task names."""
        tools, seen = FileTools(self.work_dir.folder), super().first_look()
        listed = seen[0].text.split("\n")
        self._files = [name for name in listed if os.path.isfile(tools.root / name)]
        for name in self._named_files[:_MOST_FILES_SHOWN]:
            with suppress(OSError, ValueError):
                seen.append(Material(f"The file {name}", tools.text(name)))
                self._shown.append(name)
        return seen

    def offer(self, cue: Cue, made: Sequence[ToolCall]) -> Cue:
        paths = {} if cue.prompt.tools == (DONE,) else self._open_paths(made)
        how, schema = guided_offer(paths, self.read_only or bool(_paths(made, "write")))
        # It follows what it read last, and would otherwise write the file back unchanged.
        closing = f"{Material('The task', self.task).fenced()}\n\n{how}"
        prompt = replace(cue.prompt, tools=(), closing=closing)
        return replace(cue, prompt=prompt, words=_WORDS_A_GUIDED_STEP, shape=Shape(schema=schema))

    def _open_paths(self, made: Sequence[ToolCall]) -> dict[str, list[str]]:
        """It repeats itself, so it may read each file once, and write it once after."""
        read, written = [*self._shown, *_paths(made, "read")], _paths(made, "write")
        unread = [name for name in self._files if name not in read][:_MOST_GUIDED_CHOICES]
        new = [name for name in self._named_files if name not in unread]
        # Given the choice, it will as soon overwrite a test as the file that the task names.
        unwritten = [name for name in (new if self._named_files else read) if name not in written]
        return {"read": unread, "write": [] if self.read_only else unwritten}


def _paths(made: Sequence[ToolCall], tool: str) -> list[str]:
    return [str(call.values.get("path")) for call in made if call.name == tool]


def guided_offer(paths: dict[str, list[str]], may_end: bool) -> tuple[str, dict[str, Any]]:
    """The instructions and schema for a model that a grammar holds to each tool's `paths`."""
    text = {"type": "string", "contentMediaType": "text/plain"}
    arguments: dict[str, dict[str, Any]] = {
        tool.name: dict.fromkeys(tool.required, text) | {"path": {"enum": choices}}
        for tool in (*_READING, *_EDITING)
        if (choices := paths.get(tool.name))
    }
    if may_end or not arguments:
        arguments[DONE.name] = {"summary": {"type": "string"}}
    options = [
        {"type": "object", "properties": {"tool": {"enum": [name]}} | properties}
        for name, properties in arguments.items()
    ]
    words = ", or ".join(_GUIDED_WORDS[name] for name in arguments)
    return f"Answer in JSON: {words}.", {"anyOf": options}
