"""Any OpenAI-compatible server, called with nothing in between."""

from __future__ import annotations

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from typing import Any
from urllib.parse import quote

import httpx
from httpx_sse import EventSource

from crucible_tui.core.lane import TURN_HEADER, Activity, Finish, LaneInfo, Piece, Request, Text
from crucible_tui.lanes.chat_completions import Body, CallFragments, Dialect
from crucible_tui.lanes.faults import fault, http_fault
from crucible_tui.lanes.keys import Keys
from crucible_tui.storage.config import LaneConfig

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_CONNECT_SECONDS = 20
_SIGNS_OF_LIFE = ("reasoning_content", "reasoning", "content", "tool_calls")
_LARGEST_EVENT = 8 * 2**20


def client_for(url: str) -> httpx.AsyncClient:
    """The engine keeps the deadlines, since keep-alives would defeat a read timeout."""
    address = httpx.URL(url)
    local = address.host in _LOOPBACK
    return httpx.AsyncClient(
        timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
        limits=httpx.Limits(max_connections=None),
        # A local server must not be reached through a proxy.
        trust_env=not local,
        # Loading certificates takes a tenth of a second, and plain local HTTP uses none.
        verify=not (local and address.scheme == "http"),
    )


class ChatServer:
    def __init__(self, url: str) -> None:
        base, mark, query = url.partition("?")
        self._url = base.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        self._url += mark + query
        try:
            self._client = client_for(url)
        except (httpx.InvalidURL, ValueError, ImportError, OSError) as error:
            raise fault("start", str(error)) from error

    async def stream(self, turn: str, key: str | None, body: Body) -> AsyncGenerator[Piece, None]:
        headers = {TURN_HEADER: quote(turn)} | ({"Authorization": f"Bearer {key}"} if key else {})
        reply, connected = _Reply(), False
        try:
            async with self._client.stream("POST", self._url, json=body, headers=headers) as answer:
                connected = True
                async for data in _payloads(answer):
                    for piece in reply.read(data):
                        yield piece
        except httpx.HTTPError as error:
            if reply.reason is None:
                detail = str(error) or type(error).__name__
                raise fault("cut" if connected else "connection", detail) from error
        if reply.reason == "content_filter":
            raise fault("refused", reply.reason)
        if reply.reason and reply.reason != "error":
            truncated = reply.reason == "length"
            for call in reply.fragments.calls(truncated=truncated):
                yield call
            yield Finish(truncated, *reply.tokens)

    async def close(self) -> None:
        await self._client.aclose()


class _Bounded(httpx.AsyncByteStream):
    """Ends a body once more is `pending` than any reply could need, so that memory lasts."""

    def __init__(self, body: httpx.AsyncByteStream) -> None:
        self._body, self.pending = body, 0

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for data in self._body:
            self.pending += len(data)
            if self.pending > _LARGEST_EVENT:
                return
            yield data

    async def aclose(self) -> None:
        await self._body.aclose()


async def _payloads(answer: httpx.Response) -> AsyncGenerator[str, None]:
    assert isinstance(answer.stream, httpx.AsyncByteStream)
    answer.stream = body = _Bounded(answer.stream)
    if not answer.is_success:
        await answer.aread()
        detail = answer.text or answer.reason_phrase
        raise http_fault(answer.status_code, detail, answer.headers.get("retry-after"))
    if "text/event-stream" not in answer.headers.get("content-type", ""):
        # The server ignored `stream`, or is not a model server at all.
        await answer.aread()
        yield answer.text
        return
    count = 0
    async for event in EventSource(answer).aiter_sse():
        body.pending = 0
        if event.data.strip() == "[DONE]":
            return
        if event.data:
            yield event.data
        # Events that are already buffered come with no pause, which would starve the keyboard.
        if (count := count + 1) % 50 == 0:
            await asyncio.sleep(0)


class _Reply:
    def __init__(self) -> None:
        self.reason: str | None = None
        self.fragments = CallFragments()
        self.tokens: tuple[int | None, int | None] = (None, None)

    def read(self, data: str) -> Iterator[Piece]:
        try:
            chunk = json.loads(data)
            if error := chunk.get("error"):
                code = error.get("code") if isinstance(error, dict) else None
                raise http_fault(code if isinstance(code, int) else 500, data)
            if usage := chunk.get("usage"):
                self.tokens = _count(usage, "prompt_tokens"), _count(usage, "completion_tokens")
            for choice in (chunk.get("choices") or [])[:1]:
                self.reason = choice.get("finish_reason") or self.reason
                delta = choice.get("delta") or choice.get("message") or {}
                for fragment in delta.get("tool_calls") or []:
                    self.fragments.add(fragment)
                content = delta.get("content") or ""
                if isinstance(content, list):
                    content = "".join(p["text"] for p in content if p.get("type") == "text")
                if content:
                    yield Text(str(content))
                elif any(map(delta.get, _SIGNS_OF_LIFE)):
                    yield Activity(
                        thought=str(delta.get("reasoning_content") or delta.get("reasoning") or "")
                    )
        except (ValueError, AttributeError, LookupError, TypeError, RecursionError) as error:
            raise fault("unreadable", data[:200]) from error


def _count(usage: dict[str, Any], name: str) -> int | None:
    value = usage.get(name)
    return value if isinstance(value, int) and 0 <= value < 2**40 else None


class DirectLane:
    def __init__(self, info: LaneInfo, config: LaneConfig, keys: Keys) -> None:
        self.info = info
        self._config, self._keys = config, keys
        self._dialect = Dialect(info.capabilities)
        self._server: ChatServer | None = None

    async def ready(self) -> None:
        self._server = self._server or ChatServer(self._config.url or "")

    def stream(self, request: Request) -> AsyncGenerator[Piece, None]:
        server, key = self._server, self._keys.require(self._config.api_key_env)
        assert server, "ready() comes first"
        return self._dialect.stream(
            request,
            lambda body: server.stream(request.turn, key, {"model": self.info.model} | body),
        )

    async def close(self) -> None:
        if self._server:
            await self._server.close()
