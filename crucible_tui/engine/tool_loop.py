"""Lets any model edit files: it answers in JSON, a tool runs, and it is told the result.

The tools are asked for in text, not through a provider's own tool calls, so that every lane
can take part. Each step is logged, so that resuming pays for none of them again.
"""

from __future__ import annotations

import asyncio
import errno
import os
import re
from collections.abc import Callable
from contextlib import suppress

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from crucible_tui.core.events import LocalRecord, Tried
from crucible_tui.core.floor import Cue
from crucible_tui.core.lane import Lane, LaneError, Shape, WorkDir
from crucible_tui.core.messages import CrucibleError, Message
from crucible_tui.core.prompt import Material
from crucible_tui.core.records import Usage
from crucible_tui.core.state import from_log
from crucible_tui.core.text import clean, one_line, spelt_out
from crucible_tui.engine.caller import Caller, Reply
from crucible_tui.engine.code_workspace import LiveCodeWorkspace
from crucible_tui.engine.session import LiveTurn, Session
from crucible_tui.engine.tool_protocol import (
    READING,
    TOOLS,
    Call,
    calls_in,
    instructions,
    small_offer,
)
from crucible_tui.workspace.tools import REPLY_CHARACTERS, FileTools

_EDITING = ("write", "replace")
_OPTIONAL = {"read": ("start",), "search": ("path",)}
_WORDS_A_STEP, _WORDS_A_SMALL_STEP = 2000, 200
_MOST_CALLS_A_STEP, _MOST_CUT_STEPS = 12, 3
# The machine's faults, which no other call from the model would mend.
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EFBIG, errno.EIO, errno.EACCES)
_MOST_SMALL_CHOICES, _MOST_FILES_SHOWN = 40, 3
_FILE_NAME = re.compile(r"[\w./-]*\w\.[A-Za-z][A-Za-z0-9]*")


class _Step(msgspec.Struct):
    reply: str
    cost: float


class _Outcome(msgspec.Struct):
    text: str
    failed: bool = False


class ToolLoop(Struct):
    session: Session
    workspace: LiveCodeWorkspace
    caller: Caller
    lane: Lane
    cue: Cue
    live: LiveTurn
    work_dir: WorkDir
    holds_earlier_work: bool
    _files: list[str] = field(default_factory=list)
    _made: list[Call] = field(default_factory=list)

    @property
    def _read_only(self) -> bool:
        return self.cue.job is not None and self.cue.job.read_only

    @property
    def _tools(self) -> tuple[str, ...]:
        return READING if self._read_only else tuple(TOOLS)

    @property
    def _named_files(self) -> list[str]:
        return list(dict.fromkeys(_FILE_NAME.findall(self.session.state.brief.question)))

    async def run(self) -> Reply:
        run_limits, records, live = self.workspace.run_limits, self.session.state.records, self.live
        live.quiet, began, spent, cut = True, live.started, 0.0, 0
        history = await asyncio.to_thread(self._first_look)
        for number in range(1, run_limits.max_steps + 1):
            key = f"steps/{live.id}/{number}"
            if key not in records:
                # A reader's work is its answer, so at a limit it is made to give one.
                last = self._read_only and (
                    number == run_limits.max_steps or spent >= run_limits.max_cost
                )
                if spent >= run_limits.max_cost and not last:
                    break
                reply = await self.caller.call(self.lane, self._cue(history, number, last), live)
                live.started, calls = began, calls_in(reply.text)
                if calls == []:
                    return reply
                if last or (calls and all(call["tool"] == "done" for call in calls)):
                    summary = calls[-1].get("summary") if calls else None
                    return replace(reply, text=clean(str(summary or "")))
                step = _Step(reply.text, reply.usage.cost_usd or reply.usage.estimate_usd)
                self.session.append(
                    Tried(live.id, reply.usage), LocalRecord(key, msgspec.to_builtins(step))
                )
                cut = cut + 1 if reply.truncated and calls is None else 0
                if cut == _MOST_CUT_STEPS:
                    raise LaneError("capped")
            step = from_log(records[key], _Step)
            results = await self._results(key, step.reply)
            spent += step.cost
            self._made += calls_in(step.reply) or []
            history += [
                Material(f"Your step {number}", step.reply),
                Material(f"The result of step {number}", results),
            ]
            # What is old is the first to be shortened.
            history[:-4] = [replace(material, priority=0) for material in history[:-4]]
        limits = {"steps": run_limits.max_steps, "cost": f"{run_limits.max_cost:g}"}
        self.session.notice(Message.of("notice.tool_limit", seat=live.seat, **limits))
        return Reply("", True, Usage(), self.cue.prompt)

    def _first_look(self) -> list[Material]:
        """A small model can't find its way, so it is handed the files that the task names."""
        tools = FileTools(self.work_dir.folder)
        listing = tools.list()
        self._files = [name for name in listing.split("\n") if os.path.isfile(tools.root / name)]
        seen = [Material("The repository's files", listing, priority=0)]
        for name in self._named_files[:_MOST_FILES_SHOWN] if self._small else ():
            with suppress(OSError, ValueError):
                seen.append(Material(f"The file {name}", tools.text(name)))
                self._made.append({"tool": "read", "path": name})
        return seen

    @property
    def _small(self) -> bool:
        return self.lane.info.kind == "embedded"

    def _cue(self, history: list[Material], number: int, last: bool) -> Cue:
        if self._small:
            # It follows what it read last, and would otherwise write the file back unchanged.
            history = [*history, Material("The task", self.session.state.brief.question)]
            how, schema = small_offer({} if last else self._open_paths(), self._may_end)
            cue = replace(self.cue, words=_WORDS_A_SMALL_STEP, shape=Shape(schema=schema))
        else:
            left = 1 if last else self.workspace.run_limits.max_steps - number + 1
            how = instructions(("done",) if last else self._tools, left)
            cue = replace(self.cue, words=_WORDS_A_STEP)
        materials, task = (*cue.prompt.materials, *history), f"{cue.prompt.task}\n{how}"
        return replace(cue, prompt=replace(cue.prompt, materials=materials, task=task))

    def _paths_given_to(self, tool: str) -> list[str]:
        return [str(call.get("path")) for call in self._made if call["tool"] == tool]

    @property
    def _may_end(self) -> bool:
        return self._read_only or bool(self._paths_given_to("write"))

    def _open_paths(self) -> dict[str, list[str]]:
        """A small model repeats itself, so it may read each file once, and write it once after."""
        read, written = self._paths_given_to("read"), self._paths_given_to("write")
        unread = [name for name in self._files if name not in read][:_MOST_SMALL_CHOICES]
        new = [name for name in self._named_files if name not in unread]
        # Given the choice, it will as soon overwrite a test as the file that the task names.
        unwritten = [name for name in (new if self._named_files else read) if name not in written]
        return {"read": unread, "write": [] if self._read_only else unwritten}

    async def _results(self, step: str, reply: str) -> str:
        if (calls := calls_in(reply)) is None:
            return "That was not valid JSON, or it was cut off. Nothing ran. Try a smaller edit."
        results = []
        for number, call in enumerate(calls[:_MOST_CALLS_A_STEP], 1):
            outcome = await self._once(f"{step}/{number}", call)
            results.append(outcome.text)
            if outcome.failed:
                break
        if calls[_MOST_CALLS_A_STEP:]:
            results.append(f"At most the first {_MOST_CALLS_A_STEP} calls ran.")
        return "\n\n".join(results)

    async def _once(self, key: str, call: Call) -> _Outcome:
        """A call that is on record is not made again, unless its edit has been lost."""
        if key in self.session.state.records:
            outcome = from_log(self.session.state.records[key], _Outcome)
            if call["tool"] in _EDITING and not (outcome.failed or self.holds_earlier_work):
                with suppress(OSError, ValueError):
                    await self._use(call)
            return outcome
        subject = call.get("command") or call.get("pattern") or call.get("path") or ""
        doing = one_line(clean(f"{call['tool']} {subject}"), 200)
        self.live.doing.append(doing)
        try:
            outcome = _Outcome(clean(f"{doing}:\n{await self._use(call)}"))
        except (OSError, ValueError) as error:
            outcome = _Outcome(clean(f"{doing} failed, and nothing after it ran: {error}"), True)
        self.session.append(LocalRecord(key, msgspec.to_builtins(outcome)))
        return outcome

    async def _use(self, call: Call) -> str:
        name = call["tool"]
        if name not in self._tools:
            raise ValueError(f"The tools are: {', '.join(self._tools)}.")
        if name == "done":
            return "Not yet. Check these results, then send it alone."
        call = {"path": "."} | call if name == "list" else call
        if wrong := [key for key in TOOLS[name] if not isinstance(call.get(key), str)]:
            raise ValueError(f"It needs a string for: {', '.join(wrong)}.")
        arguments = [call[key] for key in TOOLS[name]]
        if name == "run":
            if not await self.work_dir.permit(f"execute: {spelt_out(call['command'])}"):
                raise PermissionError("The user did not allow it. Go on without it.")
            check = await self.workspace.worktrees.run(self.live.seat, call["command"])
            how = "Ran out of time" if check.timed_out else "Passed" if check.passed else "Failed"
            return f"{how}.\n{check.output[:REPLY_CHARACTERS]}"
        for key in _OPTIONAL.get(name, ()):
            arguments += [(int if key == "start" else str)(str(call[key]))] if call.get(key) else []
        tool: Callable[..., str] = getattr(FileTools(self.work_dir.folder), name)
        if name not in _EDITING:
            return await asyncio.to_thread(tool, *arguments)
        # An edit is not awaited, so that no interruption can come between it and its record.
        try:
            return tool(*arguments)
        except OSError as error:
            if error.errno not in _DISK_FAULTS:
                raise
            folder = str(self.work_dir.folder)
            raise CrucibleError("error.write", file=folder, detail=error.strerror) from error
