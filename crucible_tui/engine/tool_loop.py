"""A turn as a conversation: the model calls tools and is told the results, until it answers.

Each step and each result is logged, so that resuming pays for none of them again.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from crucible_tui.core.chat import AssistantMessage, Tool, ToolCall
from crucible_tui.core.events import LocalRecord, Tried
from crucible_tui.core.floor import Cue
from crucible_tui.core.lane import Lane, LaneError
from crucible_tui.core.messages import Message
from crucible_tui.core.prompt import Exchange, Material
from crucible_tui.core.records import Usage
from crucible_tui.core.state import from_log
from crucible_tui.core.text import clean, one_line, without_controls
from crucible_tui.core.text_calls import calls_in, written_out
from crucible_tui.engine.caller import Caller, Reply
from crucible_tui.engine.session import LiveTurn, Session

DONE = Tool(
    "done",
    "Ends your turn. Send it alone, once you have seen the results of all your other calls.",
    {"summary": "your final answer, in Markdown"},
)
_MOST_CALLS_A_STEP, _MOST_CUT_STEPS = 12, 3
_BROKEN = "That was not valid JSON, or it was cut off. Nothing ran. Try a smaller call."


class Toolbox(Protocol):
    """The tools of one turn."""

    @property
    def tools(self) -> tuple[Tool, ...]: ...

    @property
    def must_answer(self) -> bool:
        """Whether the turn's work is its answer, so that at a limit it is made to give one."""

    def offer(self, cue: Cue, made: Sequence[ToolCall]) -> Cue:
        """The next step's cue, adjusted for these tools and for the calls `made` so far."""

    async def use(self, call: ToolCall) -> str:
        """Raises OSError or ValueError, in words for the model."""

    async def restore(self, call: ToolCall) -> None:
        """Bring back the effect of a call that is on record, if it has been lost."""


class _Step(Struct, omit_defaults=True):
    """A reply as it is logged. `calls` are the provider's own; others are in the text."""

    reply: str
    cost: float
    calls: tuple[ToolCall, ...] = ()


class _Outcome(Struct):
    text: str
    failed: bool = False


def has_steps(session: Session, live: LiveTurn) -> bool:
    """Whether an earlier try at the turn is on record, so that the model will see what it did."""
    return f"steps/{live.id}/1" in session.state.records


class ToolLoop(Struct):
    session: Session
    caller: Caller
    lane: Lane
    live: LiveTurn
    toolbox: Toolbox
    max_steps: int
    max_cost: float
    # Raises ValueError, in words for the model, for a call that must not be made.
    vet: Callable[[ToolCall], None] | None = None

    @property
    def _tools(self) -> tuple[Tool, ...]:
        return (*self.toolbox.tools, DONE)

    async def run(self, cue: Cue) -> Reply:
        records, live = self.session.state.records, self.live
        live.quiet, began, spent, cut = True, live.started, 0.0, 0
        history, made = list[Exchange](), list[ToolCall]()
        for number in range(1, self.max_steps + 1):
            key = f"steps/{live.id}/{number}"
            if key not in records:
                spent_all = spent >= self.max_cost
                last = self.toolbox.must_answer and (number == self.max_steps or spent_all)
                if spent_all and not last:
                    break
                asked = self.toolbox.offer(self._next(cue, history, last), made)
                reply = await self.caller.call(self.lane, asked, live)
                step = _Step(
                    reply.text, reply.usage.cost_usd or reply.usage.estimate_usd, reply.calls
                )
                live.started, calls = began, self._calls_of(step)
                if calls == []:
                    return reply
                if last or (calls and all(call.name == DONE.name for call in calls)):
                    summary = calls[-1].values.get("summary") if calls else None
                    return replace(reply, text=clean(str(summary or "")), calls=())
                self.session.append(
                    Tried(live.id, reply.usage), LocalRecord(key, msgspec.to_builtins(step))
                )
                cut = cut + 1 if reply.truncated and calls is None else 0
                if cut == _MOST_CUT_STEPS:
                    raise LaneError("capped")
            step = from_log(records[key], _Step)
            calls = self._calls_of(step)
            results = [_BROKEN] if calls is None else await self._results(key, calls)
            history.append(_exchange(number, step, results))
            spent += step.cost
            made += calls or []
        limits = {"steps": self.max_steps, "cost": f"{self.max_cost:g}"}
        self.session.notice(Message.of("notice.tool_limit", seat=live.seat, **limits))
        return Reply("", True, Usage(), cue.prompt)

    def _next(self, cue: Cue, history: list[Exchange], last: bool) -> Cue:
        # What is old is the first to be shortened.
        old = [exchange.changed(lambda m: replace(m, priority=0)) for exchange in history[:-2]]
        prompt = replace(
            cue.prompt,
            exchanges=(*old, *history[-2:]),
            tools=(DONE,) if last else self._tools,
            closing=f"Steps left: {1 if last else self.max_steps - len(history)}.",
        )
        return replace(cue, prompt=prompt)

    def _calls_of(self, step: _Step) -> list[ToolCall] | None:
        """None if one is broken. A model that has tool calls may still write its own as text."""
        if step.calls:
            return list(step.calls) if all(call.readable for call in step.calls) else None
        return calls_in(step.reply, self._tools)

    async def _results(self, step: str, calls: list[ToolCall]) -> list[str]:
        """One for each call, since providers refuse a conversation in which one has none."""
        results: list[str] = []
        skipped = f"Not run: only the first {_MOST_CALLS_A_STEP} calls of a step are."
        for number, call in enumerate(calls[:_MOST_CALLS_A_STEP], 1):
            outcome = await self._once(f"{step}/{number}", call)
            results.append(outcome.text)
            if outcome.failed:
                skipped = "Not run."
                break
        return results + [skipped] * (len(calls) - len(results))

    async def _once(self, key: str, call: ToolCall) -> _Outcome:
        """A call that is on record is not made again."""
        if key in self.session.state.records:
            outcome = from_log(self.session.state.records[key], _Outcome)
            if not outcome.failed:
                await self.toolbox.restore(call)
            return outcome
        tool = next((tool for tool in self._tools if tool.name == call.name), None)
        main_argument = next(iter(tool.required | tool.optional), "") if tool else ""
        doing = one_line(clean(f"{call.name} {call.values.get(main_argument, '')}"), 200)
        self.live.doing.append(doing)
        try:
            outcome = _Outcome(without_controls(f"{doing}:\n{await self._use(tool, call)}"))
        except (OSError, ValueError) as error:
            outcome = _Outcome(clean(f"{doing} failed, and nothing after it ran: {error}"), True)
        self.session.append(LocalRecord(key, msgspec.to_builtins(outcome)))
        return outcome

    async def _use(self, tool: Tool | None, call: ToolCall) -> str:
        if tool is None:
            raise ValueError(f"The tools are: {', '.join(tool.name for tool in self._tools)}.")
        if tool is DONE:
            return "Not yet. Check these results, then send it alone."
        if wrong := [key for key in tool.required if not isinstance(call.values.get(key), str)]:
            raise ValueError(f"It needs a string for: {', '.join(wrong)}.")
        if self.vet:
            self.vet(call)
        return await self.toolbox.use(call)


def _exchange(number: int, step: _Step, results: list[str]) -> Exchange:
    # An id is kept as it came, since a provider may carry a signature in it. Some give none.
    calls = tuple(
        replace(call, id=call.id or f"call{number:03}{n:02}") for n, call in enumerate(step.calls)
    )
    message = AssistantMessage(step.reply, calls)
    native = bool(calls) and all(call.readable for call in calls)
    return Exchange(
        Material(f"Your step {number}", written_out(message)),
        tuple(Material(f"The result of step {number}", result) for result in results),
        message if native else None,
    )
