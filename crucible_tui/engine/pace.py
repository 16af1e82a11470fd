"""When a lane may be called: at its set pace, and not while its provider asks for a pause."""

from __future__ import annotations

import asyncio
import random
from collections import deque
from collections.abc import Callable

from crucible_tui.core.lane import LaneError, LaneInfo
from crucible_tui.core.messages import Message

# A second over, since a call reaches the provider a little after it is sent.
_MINUTE = 61.0
_FIRST_PAUSE, _LONGEST_PAUSE = 2.0, 60.0
_NARROWEST_GAP, _WIDEST_GAP = 0.5, 15.0

ShowWait = Callable[[Message, float], None]


class Clock:
    """The time that a pace is kept by."""

    def now(self) -> float:
        return asyncio.get_running_loop().time()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)


CLOCK = Clock()


class Pace:
    """One lane's line of calls. They leave in the order in which they came."""

    def __init__(self, lane: LaneInfo) -> None:
        self._lane, self.clock = lane, CLOCK
        self._line = asyncio.Lock()
        self._waiting: list[ShowWait] = []
        self._sent: deque[float] = deque(maxlen=max(1, int(lane.requests_per_minute or 1)))
        self._refusal: LaneError | None = None
        self._refusing_since: float | None = None
        self._paused_at = self._paused_until = -_MINUTE
        self._pause, self._gap = _FIRST_PAUSE, 0.0

    async def wait(self, asked_at: float, show: ShowWait) -> None:
        """Return when a call may be sent, which it then must be.

        A turn's deadline runs only while the provider lets nothing through, so that a long line
        that moves costs nobody their turn. Past it, the provider's last refusal is raised.
        """
        self._waiting.append(show)
        try:
            if self._line.locked() and (held := self._held()):
                show(*held)
            async with self._line:
                while held := self._held():
                    self._check_deadline(asked_at)
                    for waiter in self._waiting:
                        waiter(*held)
                    await self.clock.sleep(held[1])
                self._sent.append(self.clock.now())
        finally:
            self._waiting.remove(show)

    def _held(self) -> tuple[Message, float] | None:
        """Why the next call can't leave yet, and for how many seconds."""
        lane, pace, sent = self._lane.name, self._lane.requests_per_minute, self._sent
        holds: list[tuple[Message, float]] = []
        if refusal := self._refusal:
            why = Message.of(f"wait.{refusal.cause}", lane=lane, detail=refusal.detail)
            holds.append((why, self._paused_until))
            holds.append((Message.of("wait.slowed", lane=lane), sent[-1] + self._gap))
        if pace and len(sent) == sent.maxlen:
            why = Message.of("wait.paced", lane=lane, pace=f"{pace:g}")
            holds.append((why, sent[0] + _MINUTE * len(sent) / pace))
        now = self.clock.now()
        ahead = [(why, until - now) for why, until in holds if until > now]
        return max(ahead, key=lambda hold: hold[1], default=None)

    def _check_deadline(self, asked_at: float) -> None:
        if self._refusal and self._refusing_since is not None:
            deadline = max(asked_at, self._refusing_since) + self._lane.first_word_timeout
            if self._paused_until > deadline:
                raise self._refusal

    def refused(self, refusal: LaneError, sent_at: float) -> None:
        """Pause the lane, and leave more time between its calls from then on."""
        now = self.clock.now()
        pause = max(refusal.retry_after or 0, 0)
        # Calls that were sent together and refused together are one refusal.
        if sent_at >= self._paused_at:
            # A wait that the provider names is believed, until it has proved too short.
            if not pause or self._refusing_since is not None:
                pause = max(pause, self._pause)
            self._paused_at, self._pause = now, min(2 * self._pause, _LONGEST_PAUSE)
            self._gap = min(max(2 * self._gap, _NARROWEST_GAP), _WIDEST_GAP)
        jitter = random.uniform(0, min(pause / 4, 2))
        self._refusal, self._paused_until = refusal, max(self._paused_until, now + pause + jitter)
        if self._refusing_since is None:
            self._refusing_since = now

    def answered(self) -> None:
        """A call got through, so the lane speeds up again."""
        self._refusing_since, self._pause = None, _FIRST_PAUSE
        self._gap = self._gap * 0.7 if self._gap > _NARROWEST_GAP else 0.0
