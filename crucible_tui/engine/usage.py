"""What one call used and cost."""

from __future__ import annotations

from crucible_tui.core.lane import Finish, LaneInfo
from crucible_tui.core.prompt import Prompt
from crucible_tui.core.records import Usage
from crucible_tui.core.text import estimate_tokens


def usage_of(info: LaneInfo, finish: Finish, prompt: Prompt, streamed: str, cap: int) -> Usage:
    """`streamed` is all that the model sent, thinking included. `cap` is the most it could."""
    read, written = finish.input_tokens, finish.output_tokens
    if info.price is None:
        return Usage(1, read or 0, written or 0, None)
    if read and written is not None:
        return Usage(1, read, written, info.price.of(read, written))
    guess = info.price.of(prompt.tokens, estimate_tokens(streamed))
    return Usage(1, read or 0, written or 0, None if guess else 0.0, guess)
