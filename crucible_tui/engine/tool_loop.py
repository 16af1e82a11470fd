"""Lets any model edit files: it answers in JSON, a tool runs, and it is told the result.

The tools are asked for in text, not through a provider's own tool calls, so that every lane
can take part. Each step is logged, so that resuming pays for none of them again.
"""

from __future__ import annotations

import asyncio
import json
import re
from dataclasses import dataclass, replace
from typing import Any

from crucible_tui.core.events import Recorded, Tried
from crucible_tui.core.floor import Cue
from crucible_tui.core.lane import Lane, Shape, Site
from crucible_tui.core.messages import say
from crucible_tui.core.prompt import Material
from crucible_tui.core.records import Usage
from crucible_tui.core.text import clean, one_line
from crucible_tui.engine.calling import Caller, Reply
from crucible_tui.engine.session import LiveTurn, Session
from crucible_tui.engine.shop import LiveShop
from crucible_tui.workspace.tools import REPLY_CHARACTERS, FileTools

# Each tool's arguments, with an example of each for the model.
_TOOLS = {
    "list": {"path": "a folder, or . for all"},
    "read": {"path": "a file"},
    "search": {"pattern": "a regular expression"},
    "replace": {"path": "a file", "old": "text that occurs exactly once", "new": "its replacement"},
    "write": {"path": "a file", "text": "its whole content"},
    "run": {"command": "a shell command, which the user must approve"},
    "done": {"summary": "your final answer, in Markdown"},
}
_OPTIONAL = {"read": ("start",), "search": ("path",)}
_READING = ("list", "read", "search", "done")
_HOW = """
You work through tools. Answer with one or more of these JSON objects and nothing else. They run \
in order, and you will be shown their results. Paths are relative to the repository.
{tools}
To read on in a long file, add "start": a line number. Send "done" alone, once you have seen the \
results of all your edits. Steps left: {left}."""
_WORDS_A_STEP, _WORDS_A_SMALL_STEP = 2000, 200
_MOST_CALLS_A_STEP = 12
_CALL_START = re.compile(r'\{\s*"(?:tool|path|command|pattern|summary)"\s*:')


def calls_in(reply: str) -> list[dict[str, Any]] | None:
    """The tool calls in a reply; None if it tried to make one and the JSON is broken."""
    decoder, calls, position = json.JSONDecoder(strict=False), [], 0
    while match := _CALL_START.search(reply, position):
        try:
            value, position = decoder.raw_decode(reply, match.start())
        except (ValueError, RecursionError):
            return None
        calls += [value] if "tool" in value else []
    return calls


def _spelt_out(command: str) -> str:
    """What the user approves must be what runs, so nothing in it may be invisible."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in command)


@dataclass
class ToolLoop:
    session: Session
    shop: LiveShop
    caller: Caller
    lane: Lane
    cue: Cue
    live: LiveTurn
    site: Site

    @property
    def _tools(self) -> dict[str, dict[str, str]]:
        read_only = self.cue.job is not None and self.cue.job.read_only
        return {name: args for name, args in _TOOLS.items() if name in _READING or not read_only}

    async def run(self) -> Reply:
        works, records, live = self.shop.works, self.session.state.records, self.live
        live.quiet, began, spent = True, live.started, 0.0
        listing = await asyncio.to_thread(FileTools(self.site.folder).list)
        history = [Material("The repository's files", listing, priority=0)]
        for number in range(1, works.max_steps + 1):
            key = f"steps/{live.id}/{number}"
            if key not in records:
                if spent >= works.max_cost:
                    break
                reply = await self.caller.call(self.lane, self._cue(history, number), live)
                live.started, calls = began, calls_in(reply.text)
                if calls == [] or (calls and all(call["tool"] == "done" for call in calls)):
                    summary = clean(str(calls[0].get("summary") or "")) if calls else reply.text
                    return replace(reply, text=summary)
                cost = reply.usage.cost_usd or reply.usage.estimate_usd
                self.session.append(
                    Tried(live.id, reply.usage), Recorded(key, {"reply": reply.text, "cost": cost})
                )
            said = str(records[key]["reply"])
            if f"{key}/result" not in records:
                self.session.append(Recorded(f"{key}/result", await self._results(said)))
            spent += float(records[key]["cost"])
            history += [
                Material(f"Your step {number}", said),
                Material(f"The result of step {number}", str(records[f"{key}/result"])),
            ]
            # What is old is the first to be shortened.
            history[:-4] = [replace(material, priority=0) for material in history[:-4]]
        limits = {"steps": works.max_steps, "cost": f"{works.max_cost:g}"}
        self.caller.notice(say("notice.tool_limit", seat=live.seat, **limits))
        return Reply("", True, Usage(), self.cue.prompt)

    def _cue(self, history: list[Material], number: int) -> Cue:
        examples = (json.dumps({"tool": name} | args) for name, args in self._tools.items())
        how = _HOW.format(tools="\n".join(examples), left=self.shop.works.max_steps - number + 1)
        prompt = self.cue.prompt
        prompt = replace(
            prompt, materials=(*prompt.materials, *history), task=f"{prompt.task}\n{how}"
        )
        if self.lane.info.kind != "embedded":
            return replace(self.cue, prompt=prompt, words=_WORDS_A_STEP)
        text = {"type": "string", "contentMediaType": "text/plain"}
        options = [
            {"type": "object", "properties": {"tool": {"enum": [name]}} | dict.fromkeys(args, text)}
            for name, args in self._tools.items()
        ]
        shape = Shape(schema={"anyOf": options})
        return replace(self.cue, prompt=prompt, words=_WORDS_A_SMALL_STEP, shape=shape)

    async def _results(self, reply: str) -> str:
        if (calls := calls_in(reply)) is None:
            return "That was not valid JSON, or it was cut off. Nothing ran. Try a smaller edit."
        results = []
        for call in calls[:_MOST_CALLS_A_STEP]:
            subject = call.get("command") or call.get("pattern") or call.get("path") or ""
            doing = one_line(clean(f"{call['tool']} {subject}"), 200)
            self.live.doing.append(doing)
            try:
                results.append(f"{doing}:\n{await self._use(call)}")
            except (OSError, ValueError) as error:
                results.append(f"{doing} failed, and nothing after it ran: {error}")
                break
        if calls[_MOST_CALLS_A_STEP:]:
            results.append(f"At most the first {_MOST_CALLS_A_STEP} calls ran.")
        return clean("\n\n".join(results))

    async def _use(self, call: dict[str, Any]) -> str:
        name = str(call["tool"])
        if name not in self._tools:
            raise ValueError(f"The tools are: {', '.join(self._tools)}.")
        if name == "done":
            return "Not yet. Check these results, then send it alone."
        call = {"path": "."} | call if name == "list" else call
        if wrong := [key for key in _TOOLS[name] if not isinstance(call.get(key), str)]:
            raise ValueError(f"It needs a string for: {', '.join(wrong)}.")
        arguments = [call[key] for key in _TOOLS[name]]
        if name == "run":
            if not await self.site.permit(f"execute: {_spelt_out(call['command'])}"):
                raise PermissionError("The user did not allow it. Go on without it.")
            check = await self.shop.workshop.run(self.live.seat, call["command"])
            return f"{'Passed' if check.passed else 'Failed'}.\n{check.output[:REPLY_CHARACTERS]}"
        for key in _OPTIONAL.get(name, ()):
            arguments += [(int if key == "start" else str)(str(call[key]))] if call.get(key) else []
        result: str = await asyncio.to_thread(
            getattr(FileTools(self.site.folder), name), *arguments
        )
        return result
