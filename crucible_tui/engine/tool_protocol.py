"""What a model is told of the tools, and how its calls to them are read."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any

Call = dict[str, Any]

# Each tool's arguments, with a description of each for the model.
TOOLS = {
    "list": {"path": "a folder, or . for all"},
    "read": {"path": "a file"},
    "search": {"pattern": "a regular expression"},
    "replace": {"path": "a file", "old": "text that occurs exactly once", "new": "its replacement"},
    "write": {"path": "a file", "text": "its whole content"},
    "run": {"command": "a shell command, which the user must approve"},
    "done": {"summary": "your final answer, in Markdown"},
}
READING = ("list", "read", "search", "done")
_HOW = """
You work through tools. Answer with one or more of these JSON objects and nothing else. They run \
in order, and you will be shown their results. Paths are relative to the repository.
{tools}
To read on in a long file, add "start": a line number. Send "done" alone, once you have seen the \
results of all your edits. Steps left: {left}."""
# A small model copies any example that it is shown, so it gets words, and a grammar for the form.
_HOW_SMALL = {
    "read": "read a file",
    "write": "write the whole new text of a file",
    "done": "say that you are done, with a summary",
}
_KEYS = "|".join({"tool", "name", "start", *(key for keys in TOOLS.values() for key in keys)})
_CALL_START = re.compile(rf'\{{\s*"(?:{_KEYS})"\s*:')
_MEANT_AS_CALL = re.compile(rf'"(?:tool|name)"\s*:\s*"(?:{"|".join(TOOLS)})"|^\{{\s*"tool"')
# Where the providers' own tool calls keep the arguments, a habit that models bring along.
_WRAPPERS = ("arguments", "args", "parameters", "input")


def instructions(tools: Sequence[str], steps_left: int) -> str:
    examples = (json.dumps({"tool": name} | TOOLS[name]) for name in tools)
    return _HOW.format(tools="\n".join(examples), left=steps_left)


def small_offer(paths: dict[str, list[str]], may_end: bool) -> tuple[str, dict[str, Any]]:
    """The instructions and schema for a model that a grammar holds to each tool's `paths`."""
    text = {"type": "string", "contentMediaType": "text/plain"}
    arguments: dict[str, dict[str, Any]] = {
        name: dict.fromkeys(TOOLS[name], text) | {"path": {"enum": choices}}
        for name, choices in paths.items()
        if choices
    }
    if may_end or not arguments:
        arguments["done"] = {"summary": {"type": "string"}}
    options = [
        {"type": "object", "properties": {"tool": {"enum": [name]}} | properties}
        for name, properties in arguments.items()
    ]
    choices = ", or ".join(_HOW_SMALL[name] for name in arguments)
    return f"\nAnswer in JSON: {choices}.", {"anyOf": options}


def calls_in(reply: str) -> list[Call] | None:
    """The tool calls in a reply; None if it tried to make one and the JSON is broken."""
    decoder, calls, position = json.JSONDecoder(strict=False), list[Call](), 0
    while match := _CALL_START.search(reply, position):
        try:
            value, position = decoder.raw_decode(reply, match.start())
        except (ValueError, RecursionError):
            return None if _MEANT_AS_CALL.search(reply[match.start() :]) else calls
        if "tool" in value or str(value.get("name")) in TOOLS:
            wrapped = (value[key] for key in _WRAPPERS if isinstance(value.get(key), dict))
            inner: Call = next(wrapped, {})
            calls.append(inner | value | {"tool": str(value.get("tool", value.get("name")))})
    return calls
