"""What a lane allows, as set and as learnt from its refusals. Every session on it shares this."""

from __future__ import annotations

import asyncio
from contextlib import nullcontext
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from crucible_tui.core.lane import Lane, LaneInfo, LimitKind, TokenLimit
from crucible_tui.core.messages import Message
from crucible_tui.engine.context_window import ROOM_FOR_THINKING, Fitted
from crucible_tui.engine.pace import Pace

# A prompt's size is only an estimate, and credit falls with every call.
_SHARE_USED: dict[LimitKind, float] = {"reply": 1, "credit": 0.9, "window": 0.95, "minute": 0.95}
_MORE_THINKING = 3


class LaneLimits:
    """One lane's calls in flight, its pace, and the token limits that it has shown."""

    def __init__(self, lane: LaneInfo) -> None:
        self._lane = lane
        self.slots = asyncio.Semaphore(lane.max_parallel) if lane.max_parallel else nullcontext()
        self.pace = Pace(lane)
        self.notices: dict[LimitKind, Message] = {}
        # Its model has spent a whole reply on thinking.
        self.thinks_long = False
        self._tokens: dict[LimitKind, int] = {}

    @property
    def info(self) -> LaneInfo:
        """The lane as it has turned out to be."""
        lane, learnt = self._lane, self._tokens.get
        return replace(
            lane,
            context_window=_lowest(lane.context_window, learnt("window"), learnt("minute")),
            max_output=_lowest(lane.max_output, learnt("reply"), learnt("credit")),
        )

    @property
    def room_for_thinking(self) -> int:
        if self.thinks_long:
            return _MORE_THINKING * ROOM_FOR_THINKING
        # The cap counts against a minute's tokens, so one call must not ask for them all.
        minute = self._tokens.get("minute")
        return min(ROOM_FOR_THINKING, minute // 4) if minute else ROOM_FOR_THINKING

    def learn(self, limit: TokenLimit, refused: Fitted | None = None) -> bool:
        """Keep to a limit from now on. False if that would not help the call that it `refused`."""
        tokens = int(limit.tokens * _SHARE_USED[limit.kind])
        if refused and limit.kind in ("reply", "credit"):
            if not refused.expected_tokens <= tokens < refused.max_tokens:
                return False
        elif refused and (asked := refused.prompt.tokens + refused.max_tokens) <= tokens:
            # By our count the call fitted, so the provider counts more tokens than we do.
            tokens = int(asked * 0.8)
            if tokens < limit.tokens // 3:
                return False
        self._tokens[limit.kind] = min(tokens, self._tokens.get(limit.kind, tokens))
        values = {"lane": self._lane.name, "tokens": f"{limit.tokens:,}"}
        self.notices.setdefault(limit.kind, Message.of(f"notice.limit_{limit.kind}", **values))
        return True


_BY_LANE: WeakKeyDictionary[Lane, LaneLimits] = WeakKeyDictionary()


def limits_of(lane: Lane) -> LaneLimits:
    """They last for as long as the lane's pool keeps the lane."""
    if lane not in _BY_LANE:
        _BY_LANE[lane] = LaneLimits(lane.info)
    return _BY_LANE[lane]


def _lowest(*limits: int | None) -> int | None:
    return min(filter(None, limits), default=None)
