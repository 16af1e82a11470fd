"""Keeps spending within `--budget`, counting the calls that are still in flight."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from crucible_tui.core.lane import LaneInfo
from crucible_tui.core.messages import Halt, Message
from crucible_tui.core.state import State

# Some providers, such as xAI and DashScope, let thinking run past the token cap. So a call must
# have room for this many times its lane's longest reply, whatever its cap.
_MARGIN = 1.5
# Until a lane has replied, a call runs beside others only if it could write this many tokens.
_UNTRIED_TOKENS = 32_000


def spent_in(state: State) -> float:
    """What a budget counts. The session's own total is unknown once any one call's cost is."""
    return sum(usage.counted_usd for usage in state.spending)


class Budget:
    def __init__(self, state: State) -> None:
        self._state = state
        self._held: list[float] = []
        self._settled = asyncio.Event()

    @asynccontextmanager
    async def allow(
        self, lane: LaneInfo, input_tokens: int, expected: int, most: int
    ) -> AsyncIterator[int]:
        """Hold the most that a call can cost, and give the token cap that makes it so.

        A call that does not fit waits for those in flight, which cost less than they hold. Alone,
        it may run with a lower cap, if a reply of the `expected` length still fits.
        """
        limit = self._state.budget
        while limit is not None:
            needed, hold = self._range(lane, input_tokens, expected, most)
            if not (hold and self._held and hold > self._left(limit)):
                break
            self._settled.clear()
            await self._settled.wait()
        if limit is None or not hold:
            yield most
            return
        left = self._left(limit)
        if needed > left:
            raise self._halt(limit)
        if lane.price and (rate := lane.price.at(input_tokens).output):
            most = min(most, int((left - lane.price.at_most(input_tokens, 0)) / rate))
        self._held.append(hold)
        try:
            yield most
        finally:
            self._held.remove(hold)
            self._settled.set()

    def _range(self, lane: LaneInfo, read: int, expected: int, most: int) -> tuple[float, float]:
        """The dollars that a call needs to be worth starting, and the most that it may take."""
        past = [usage for usage in self._state.spending if usage.lane == lane.name]
        if lane.price is None:
            # All there is to go by is what its provider has said that calls cost, if anything.
            dearest = _MARGIN * max((usage.counted_usd for usage in past), default=0)
            return dearest, dearest
        sizes = (usage.estimate_output_tokens or usage.output_tokens for usage in past)
        if longest := int(_MARGIN * max(sizes, default=0)):
            fewest, most = max(min(expected, most), longest), max(most, longest)
        else:
            fewest, most = min(expected + lane.thinking_tokens, most), max(most, _UNTRIED_TOKENS)
        return lane.price.at_most(read, fewest), lane.price.at_most(read, most)

    def _left(self, limit: float) -> float:
        return limit - spent_in(self._state) - sum(self._held)

    def _halt(self, limit: float) -> Halt:
        spent = f"{spent_in(self._state):.4f}"
        stop = Message.of("halt.budget", budget=f"{limit:g}", spent=spent)
        if assumed := sum(bool(usage.estimate_usd) for usage in self._state.spending):
            return Halt(Message.of("halt.budget_assumed", calls=assumed), stop)
        return Halt(stop)
