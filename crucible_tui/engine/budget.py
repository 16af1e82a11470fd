"""Keeps spending within `--budget`, counting the calls that are still in flight."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from crucible_tui.core.messages import Halt, Message
from crucible_tui.core.price import Price
from crucible_tui.core.state import State


def spent_in(state: State) -> float:
    """What a budget counts. The session's own total is unknown once any one call's cost is."""
    return sum(
        usage.estimate_usd if usage.cost_usd is None else usage.cost_usd for usage in state.spending
    )


class Budget:
    def __init__(self, state: State) -> None:
        self._state = state
        self._held: list[float] = []
        self._settled = asyncio.Event()

    @asynccontextmanager
    async def allow(
        self, price: Price | None, input_tokens: int, expected: int, most: int
    ) -> AsyncIterator[int]:
        """Hold the most that a call can cost, and give the token cap that makes it so.

        A call that does not fit waits for those in flight, which cost less than they hold. Alone,
        it may run with a lower cap, if a reply of the `expected` length still fits.
        """
        limit = self._state.budget
        if limit is None or price is None:
            yield most
            return
        while self._held and price.of(input_tokens, most) > self._left(limit):
            self._settled.clear()
            await self._settled.wait()
        left = self._left(limit)
        if price.of(input_tokens, min(expected, most)) > left:
            raise Halt(Message.of("halt.budget", budget=f"{limit:g}", spent=f"{limit - left:.4f}"))
        if price.output:
            most = min(most, int((left - price.of(input_tokens, 0)) / price.output))
        hold = price.of(input_tokens, most)
        self._held.append(hold)
        try:
            yield most
        finally:
            self._held.remove(hold)
            self._settled.set()

    def _left(self, limit: float) -> float:
        return limit - spent_in(self._state) - sum(self._held)
