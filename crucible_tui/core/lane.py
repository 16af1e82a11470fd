"""What the engine needs from any way of reaching a model."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Awaitable, Callable
from pathlib import Path
from typing import Any, Literal, Protocol

from msgspec import Struct

from crucible_tui.core.messages import Message

LaneKind = Literal["direct", "litellm", "embedded", "acp", "command"]
Cause = Literal[
    "key", "credit", "model", "request", "rate", "server", "connection", "silence", "cut",
    "empty", "refused", "start", "crashed", "login", "too_big", "stopped", "unreadable", "capped",
]  # fmt: skip
_NOT_RETRIED = {"key", "credit", "model", "start", "login", "too_big", "stopped"}
TURN_HEADER = "X-Crucible-Turn"


class Price(Struct, frozen=True):
    """US dollars per token."""

    input: float
    output: float

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return input_tokens * self.input + output_tokens * self.output


class LaneInfo(Struct, frozen=True):
    name: str
    kind: LaneKind
    model: str
    family: str
    price: Price | None = None
    context_window: int | None = None
    max_output: int | None = None
    max_parallel: int | None = None
    timeout: float = 60
    first_word_timeout: float = 300
    # The user's own cap on a reply, in place of the one worked out from the speech's length.
    reply_tokens: int | None = None


class Shape(Struct, frozen=True):
    """The form of a good reply, for lanes that can hold a model to it."""

    badge: bool = False
    support: bool = False
    labels: tuple[str, ...] = ()
    headings: tuple[str, ...] = ()
    quotable: tuple[str, ...] = ()
    schema: dict[str, Any] | None = None


class WorkDir(Struct, frozen=True):
    """Where an executor works. `permit` asks the user about one action, described in a line."""

    folder: Path
    permit: Callable[[str], Awaitable[bool]]


class Request(Struct, frozen=True):
    """An agent that is given a `work_dir` edits files there. With none, it only speaks."""

    turn: str
    system: str
    user: str
    max_tokens: int
    shape: Shape = Shape()
    work_dir: WorkDir | None = None

    @property
    def messages(self) -> list[dict[str, str]]:
        return [{"role": "system", "content": self.system}, {"role": "user", "content": self.user}]


class Text(Struct, frozen=True):
    text: str


class Activity(Struct, frozen=True):
    """A sign of life that is not part of the reply. Reasoning comes as one with no `doing`."""

    doing: str = ""


class Finish(Struct, frozen=True):
    """A stream that ends without one of these was cut off."""

    truncated: bool = False
    input_tokens: int | None = None
    output_tokens: int | None = None


Piece = Text | Activity | Finish


class LaneError(Exception):
    """`detail` is the provider's own word, clean and with no key in it."""

    def __init__(self, cause: Cause, detail: str = "", retry_after: float | None = None) -> None:
        super().__init__(cause, detail)
        self.cause, self.detail, self.retry_after = cause, detail, retry_after

    @property
    def worth_retrying(self) -> bool:
        return self.cause not in _NOT_RETRIED

    def message(self, lane: str) -> Message:
        return Message.of(f"fault.{self.cause}", lane=lane, detail=self.detail)


class Lane(Protocol):
    @property
    def info(self) -> LaneInfo: ...

    async def ready(self) -> None:
        """Start whatever must run before a call. No deadline of a turn covers this."""

    def stream(self, request: Request) -> AsyncGenerator[Piece, None]: ...

    async def close(self) -> None: ...
