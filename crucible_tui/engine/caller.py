"""One call to a lane, with its deadlines, its one retry and its cost."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from crucible_tui.core import limits
from crucible_tui.core.chat import ToolCall
from crucible_tui.core.events import Tried, Warned
from crucible_tui.core.floor import Cue
from crucible_tui.core.lane import Finish, Lane, LaneError, LaneInfo, Request, WorkDir
from crucible_tui.core.messages import Halt, Message
from crucible_tui.core.prompt import Prompt
from crucible_tui.core.reasoning import public_text
from crucible_tui.core.records import Usage
from crucible_tui.core.text import estimate_tokens, one_line
from crucible_tui.engine.budget import Budget
from crucible_tui.engine.context_window import Fitted, fit
from crucible_tui.engine.listener import CallClock, Heard, listen
from crucible_tui.engine.reply_form import form_in_words
from crucible_tui.engine.session import LiveTurn, Session
from crucible_tui.engine.usage import usage_of

RETRY_PAUSE = 1.0
_RATE_LIMIT_PAUSE = 5.0


class Reply(Struct, frozen=True):
    """A model's answer to one call. `prompt` is what it was really shown."""

    text: str
    truncated: bool
    usage: Usage
    prompt: Prompt
    calls: tuple[ToolCall, ...] = ()


class Caller:
    """The one path from a cue to a lane, for speeches, rulings and the steps of a tool loop."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._budget = Budget(session.state)
        self._slots: dict[str, AbstractAsyncContextManager[object]] = {}
        width = session.state.brief.parallel
        self._width = asyncio.Semaphore(width) if width else nullcontext()

    def fitted(self, cue: Cue, lane: LaneInfo) -> Fitted:
        state, prompt = self._session.state, cue.prompt
        # A short prompt leaves the reply's form to a grammar, which this lane may not have.
        if state.seats[cue.seat].small and not lane.capabilities.guided:
            has_files = any(material.file for material in prompt.materials)
            form = form_in_words(cue.shape, has_files=has_files)
            prompt = replace(prompt, task=f"{prompt.task}\n\n{form}".strip())
        fitted = fit(prompt, lane, cue.words, state.brief.language)
        if titles := fitted.shortened:
            what = ", ".join(titles[:3]) + (f" (+{len(titles) - 3})" if titles[3:] else "")
            self._session.notice(Message.of("notice.shortened", lane=lane.name, what=what), Warned)
        return fitted

    async def call(
        self,
        lane: Lane,
        cue: Cue,
        live: LiveTurn,
        work_dir: WorkDir | None = None,
        before_retry: Callable[[], Awaitable[None]] | None = None,
    ) -> Reply:
        """Raises LaneError for a gap, and Halt when nothing more may be spent."""
        fitted = self.fitted(cue, lane.info)
        patience, retried = lane.info.first_word_timeout, False
        while True:
            try:
                return await self._attempt(lane, cue, fitted, live, work_dir)
            except LaneError as error:
                told = error.cause == "rate" and error.retry_after is not None
                pause = _RATE_LIMIT_PAUSE if error.cause == "rate" else RETRY_PAUSE
                if error.retry_after is not None:
                    pause = max(error.retry_after, RETRY_PAUSE)
                if not error.worth_retrying or retried or (told and pause > patience):
                    raise
                retried = True
                pause = min(pause, patience)
                live.stage, live.retry_at = "retrying", time.time() + pause
                live.error = error.message(lane.info.name)
                await asyncio.sleep(pause)
                if before_retry:
                    await before_retry()

    async def _attempt(
        self, lane: Lane, cue: Cue, fitted: Fitted, live: LiveTurn, work_dir: WorkDir | None
    ) -> Reply:
        info, prompt = lane.info, fitted.prompt
        live.stage, live.pieces = "waiting", []
        slot = asyncio.Semaphore(info.max_parallel) if info.max_parallel else nullcontext()
        async with (
            self._slots.setdefault(info.name, slot),
            self._width,
            self._budget.allow(
                info, prompt.tokens, fitted.expected_tokens, fitted.max_tokens
            ) as max_tokens,
        ):
            if not self._session.save() and self._session.write_fault:
                raise Halt(self._session.write_fault)
            await lane.ready()
            live.stage, live.started = "thinking", time.time()
            clock = CallClock()
            work_dir = work_dir and replace(
                work_dir, permit=partial(clock.stopped_for, work_dir.permit)
            )
            request = Request(
                live.id, prompt.messages, max_tokens, cue.shape, prompt.tools, work_dir
            )
            finish, heard = None, Heard()
            try:
                finish = await listen(lane.stream(request), info, live, clock, heard)
                text = public_text("".join(live.pieces)[: limits.REPLY_CHARACTERS])
                # An agent's work is its diff, so it need not say anything.
                if not (text or (heard.calls and prompt.tools) or work_dir):
                    raise LaneError("empty", "token cap reached" if finish.truncated else "")
            except (LaneError, asyncio.CancelledError) as error:
                # An error before the first word is not billed. Anything else may have been.
                refused = isinstance(error, LaneError) and error.cause not in ("silence", "cut")
                free = refused and finish is None and not heard.billed
                usage = (
                    Usage(1)
                    if free
                    else usage_of(
                        info, finish or Finish(), prompt, "".join(heard.billed), max_tokens
                    )
                )
                self._session.append(Tried(live.id, usage))
                raise
        self._check_all_was_read(info, finish, request)
        usage = usage_of(info, finish, prompt, "".join(heard.billed), max_tokens)
        return Reply(
            text, finish.truncated, usage, prompt, tuple(heard.calls) if prompt.tools else ()
        )

    def _check_all_was_read(self, info: LaneInfo, finish: Finish, request: Request) -> None:
        text = "".join(message.text for message in request.messages)
        # No tokenizer gets prose into fewer tokens than this.
        at_least = len(one_line(text)) // 7
        if finish.input_tokens and finish.input_tokens < at_least and at_least > 500:
            sent = estimate_tokens(text)
            message = Message.of(
                "notice.unread", lane=info.name, sent=sent, read=finish.input_tokens
            )
            told = (n for n in self._session.state.notices if n.key == message.key)
            if all(notice.values["lane"] != info.name for notice in told):
                self._session.notice(message, Warned)
