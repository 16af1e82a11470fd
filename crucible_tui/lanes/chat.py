"""The chat-completions request, as the direct and the litellm lanes both send it."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import Any

from crucible_tui.core.lane import LaneError, Piece, Request

Body = dict[str, Any]
Send = Callable[[Body], AsyncGenerator[Piece, None]]


class Dialect:
    """Learns which optional parameters a server refuses, and stops sending them."""

    def __init__(self) -> None:
        self._refused: set[str] = set()

    def body(self, request: Request) -> Body:
        cap = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        body: Body = {
            "messages": request.messages,
            "stream": True,
            "stream_options": {"include_usage": True},
            cap: request.max_tokens,
        }
        if request.shape.schema:
            schema = {"name": "ruling", "schema": request.shape.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return {name: value for name, value in body.items() if name not in self._refused}

    async def stream(self, request: Request, send: Send) -> AsyncGenerator[Piece, None]:
        while True:
            body, begun = self.body(request), False
            try:
                async with aclosing(send(body)) as pieces:
                    async for piece in pieces:
                        begun = True
                        yield piece
            except LaneError as error:
                if begun or error.cause != "request" or not (name := _culprit(body, error.detail)):
                    raise
                self._refused.add(name)
            else:
                return


def _culprit(body: Body, complaint: str) -> str | None:
    if "max_tokens" in body and "max_completion_tokens" in complaint:
        return "max_tokens"
    if "stream_options" in body and "stream_options" in complaint:
        return "stream_options"
    # Servers word this refusal in too many ways to match.
    return "response_format" if "response_format" in body else None
