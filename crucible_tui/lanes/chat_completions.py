"""The chat-completions request, as the direct, litellm and embedded lanes all send it."""

from __future__ import annotations

import json
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import Any

from msgspec import Struct

from crucible_tui.core import limits
from crucible_tui.core.chat import (
    AssistantMessage,
    ChatMessage,
    SystemMessage,
    ToolCall,
    ToolResult,
    UserMessage,
)
from crucible_tui.core.lane import Capabilities, LaneError, Piece, Request
from crucible_tui.core.text import clean
from crucible_tui.core.text_calls import without_tools
from crucible_tui.lanes.faults import fault

Body = dict[str, Any]
Send = Callable[[Body], AsyncGenerator[Piece, None]]


class Dialect:
    """The requests that one server takes. It learns which parameters to stop sending."""

    def __init__(self, capabilities: Capabilities) -> None:
        able = {"tools": capabilities.tools, "response_format": capabilities.schemas}
        self._refused = {name for name, can in able.items() if not can}

    def body(self, request: Request) -> Body:
        cap = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        in_text = "tools" in self._refused
        messages = without_tools(request.messages, request.tools) if in_text else request.messages
        body: Body = {
            "messages": [_on_the_wire(message) for message in messages],
            "stream": True,
            "stream_options": {"include_usage": True},
            cap: request.max_tokens,
        }
        if request.tools:
            body["tools"] = [{"type": "function", "function": t.declaration} for t in request.tools]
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
                if begun or not (name := _culprit(body, error)):
                    raise
                self._refused.add(name)
            else:
                return


def _culprit(body: Body, error: LaneError) -> str | None:
    complaint = error.detail
    if error.cause != "request":
        # llama.cpp refuses tools with a 500, and OpenRouter with a 404.
        refuses_tools = error.cause in ("server", "model") and "tool" in complaint.lower()
        return "tools" if refuses_tools and "tools" in body else None
    if "max_tokens" in body and "max_completion_tokens" in complaint:
        return "max_tokens"
    if "stream_options" in body and "stream_options" in complaint:
        return "stream_options"
    # Servers word these refusals in too many ways to match.
    return next((name for name in ("response_format", "tools") if name in body), None)


def _on_the_wire(message: ChatMessage) -> Body:
    match message:
        case SystemMessage(text):
            return {"role": "system", "content": text}
        case UserMessage(text):
            return {"role": "user", "content": text}
        case ToolResult(text, call_id):
            return {"role": "tool", "tool_call_id": call_id, "content": text}
        case AssistantMessage(text, calls):
            made = [
                {
                    "id": c.id,
                    "type": "function",
                    "function": {"name": c.name, "arguments": c.arguments},
                }
                for c in calls
            ]
            if not made:
                return {"role": "assistant", "content": text}
            return {"role": "assistant", "content": text or None, "tool_calls": made}


class _PartialCall(Struct):
    id: str
    name: str = ""
    arguments: str = ""


class CallFragments:
    """A reply's tool calls, put together from the fragments in which they are streamed."""

    def __init__(self) -> None:
        self._calls: list[_PartialCall] = []
        self._at: dict[object, _PartialCall] = {}
        self._length = 0

    def add(self, fragment: Body) -> None:
        function = fragment.get("function") or {}
        index, call_id = fragment.get("index"), str(fragment.get("id") or "")
        name, arguments = str(function.get("name") or ""), function.get("arguments") or ""
        call = self._at.get(index)
        # Some servers give every call the same index, or none. A new one comes with its name.
        if call is None or (name and call.name and (call_id != call.id or index is None)):
            call = self._at[index] = _PartialCall(call_id)
            self._calls.append(call)
        arguments = arguments if isinstance(arguments, str) else json.dumps(arguments)
        call.name = call.name or name
        call.arguments += arguments
        self._length += 1 + len(name) + len(arguments)
        if self._length > 2 * limits.REPLY_CHARACTERS:
            raise fault("unreadable", f"tool calls of over {self._length} characters")

    def calls(self, *, truncated: bool) -> list[ToolCall]:
        """A call with no arguments needs none, unless the reply was cut off before them."""
        nothing = "" if truncated else "{}"
        return [
            ToolCall(clean(call.name), clean(call.arguments) or nothing, clean(call.id))
            for call in self._calls
        ]
