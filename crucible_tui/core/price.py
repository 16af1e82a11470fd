"""What a model's tokens cost."""

from __future__ import annotations

from msgspec import Struct


class Price(Struct, frozen=True):
    """US dollars per token."""

    input: float
    output: float

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return input_tokens * self.input + output_tokens * self.output
