"""What a model's tokens cost."""

from __future__ import annotations

from msgspec import Struct


class Price(Struct, frozen=True):
    """US dollars per token. With no rate of its own, a cache costs the same as other input."""

    input: float
    output: float
    cached: float | None = None
    cache_write: float | None = None
    # In rising order: a call whose input is longer than the number pays that price for everything.
    tiers: tuple[tuple[int, Price], ...] = ()

    def at(self, input_tokens: int) -> Price:
        return next((price for above, price in reversed(self.tiers) if input_tokens > above), self)

    def of(
        self, input_tokens: int, output_tokens: int, cached: int = 0, cache_write: int = 0
    ) -> float:
        """`input_tokens` includes those read from a cache and those written to one."""
        rate = self.at(input_tokens)
        return (
            max(input_tokens - cached - cache_write, 0) * rate.input
            + cached * (rate.input if rate.cached is None else rate.cached)
            + cache_write * (rate.input if rate.cache_write is None else rate.cache_write)
            + output_tokens * rate.output
        )

    def at_most(self, input_tokens: int, output_tokens: int) -> float:
        """Whatever the cache does. Writing to it can cost more than plain input."""
        written = self.of(input_tokens, output_tokens, cache_write=input_tokens)
        return max(written, self.of(input_tokens, output_tokens))
