"""The only module that imports litellm, which takes seconds and 250 MB and stalls its loop."""

from __future__ import annotations

import asyncio
import gc
import os
import re
from contextlib import suppress
from typing import Any

from crucible_tui.lanes.children.channel import Channel

# Without these, litellm fetches files at import and loads a `.env` from the working directory.
_QUIET = {
    "LITELLM_OFFLINE_MODE": "true",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_MODE": "PRODUCTION",
}
_NEVER = 86_400
_CALL_PARTS = {"index", "id", "function"}


def _complaint(error: BaseException) -> str:
    """The provider's own body, which litellm's message rewords, or else that message."""
    cause: BaseException | None = error
    body, seen = "", set()
    while cause is not None and id(cause) not in seen:
        seen.add(id(cause))
        # The responses that litellm makes up come first, and one that was never read has no text.
        with suppress(Exception):
            body = cause.response.text or body  # type: ignore[attr-defined]
        cause = cause.__cause__ or cause.__context__
    return body or re.sub(r"^(litellm\.\w+: )+", "", str(error)).split("\nTraceback")[0]


async def _relay(litellm: Any, channel: Channel, call: int, parameters: dict[str, Any]) -> None:
    stream, reason, usage = None, None, None
    try:
        stream = await litellm.acompletion(**parameters, max_retries=0, timeout=_NEVER)
        async for chunk in stream:
            usage = getattr(chunk, "usage", None) or usage
            for choice in chunk.choices[:1]:
                reason = choice.finish_reason or reason
                for fragment in choice.delta.tool_calls or []:
                    channel.send(call=call, fragment=fragment.model_dump(include=_CALL_PARTS))
                if choice.delta.content:
                    channel.send(call=call, text=choice.delta.content)
                elif thought := getattr(choice.delta, "reasoning_content", None):
                    channel.send(call=call, thinking=thought)
            await asyncio.sleep(0)
        # litellm makes up a finish reason and a token count when the provider gave none.
        finished = stream.received_finish_reason or stream.intermittent_finish_reason
        counted = usage and any(getattr(chunk, "usage", None) for chunk in stream.chunks)
        tokens = [usage.prompt_tokens, usage.completion_tokens] if usage and counted else []
        channel.send(call=call, end=reason if finished else None, tokens=tokens)
    except Exception as error:
        headers = getattr(error, "litellm_response_headers", None) or {}
        channel.send(
            call=call,
            error=_complaint(error),
            status=getattr(error, "status_code", None),
            retry_after=headers.get("retry-after") or headers.get("Retry-After"),
            begun=stream is not None,
        )
    finally:
        if stream is not None:
            with suppress(Exception):
                await stream.aclose()


async def _rehearse(litellm: Any) -> None:
    """The first call loads much that later ones reuse, so make it while the user still types."""
    with suppress(Exception):
        import openai.resources.chat  # noqa: F401

        messages = [{"role": "user", "content": "ready?"}]
        stream = await litellm.acompletion(
            model="gpt-4o", messages=messages, mock_response="yes", stream=True, api_key="none"
        )
        async for _ in stream:
            pass
        # A mock call stops short of the table of capabilities, and of the client's certificates.
        litellm.get_supported_openai_params("claude-sonnet-4-6", "anthropic")
        assert litellm.module_level_aclient


async def main() -> None:
    loop = asyncio.get_running_loop()
    inbox: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
    channel = Channel(lambda message: loop.call_soon_threadsafe(inbox.put_nowait, message))
    os.environ.update(_QUIET)
    gc.disable()
    import litellm

    litellm.suppress_debug_info = True
    litellm.drop_params = True
    await _rehearse(litellm)
    gc.freeze()
    gc.enable()
    channel.send(ready=True)
    calls: dict[int, asyncio.Task[None]] = {}
    while True:
        message = await inbox.get()
        call = message["call"]
        if "parameters" in message:
            calls[call] = asyncio.create_task(_relay(litellm, channel, call, message["parameters"]))
        elif task := calls.pop(call, None):
            task.cancel()


if __name__ == "__main__":
    asyncio.run(main())
