"""A conversation to take a topic from: text, Markdown, or chat JSON or JSON Lines."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from crucible_tui.core.messages import CrucibleError
from crucible_tui.core.reasoning import public_text

_SPEAKER_KEYS = ("role", "sender", "author", "from", "speaker")
_WORDS_KEYS = ("content", "text", "parts", "value", "message")
_NOT_SPEAKERS = ("system", "developer", "tool", "function")
_NOT_SPEECH = ("thinking", "reasoning", "tool_use", "tool_result")


def read_conversation(text: str, name: str) -> str:
    """The conversation as `speaker: words` paragraphs, or as it is if it is prose."""
    must_be_json = name.lower().endswith((".json", ".jsonl"))
    try:
        text = "\n\n".join(_messages(_json_values(text.strip())))
    except (ValueError, RecursionError) as error:
        if must_be_json:
            raise CrucibleError("error.conversation_json", file=name, detail=str(error)) from error
    if not text.strip():
        raise CrucibleError("error.conversation_empty", file=name)
    return text.strip()


def _json_values(text: str) -> list[Any]:
    decoder, values, position = json.JSONDecoder(), [], 0
    while position < len(text):
        value, position = decoder.raw_decode(text, position)
        values.append(value)
        while text[position : position + 1].isspace():
            position += 1
    return values


def _messages(node: Any) -> Iterator[str]:
    """Exports nest their messages in many ways, so take any object with a speaker and words."""
    if isinstance(node, dict):
        fields = _fields(node)
        speaker = next((fields[key] for key in _SPEAKER_KEYS if fields.get(key)), None)
        if isinstance(speaker, dict):
            speaker = _fields(speaker).get("role") or _fields(speaker).get("name")
        if isinstance(speaker, str) and any(key in fields for key in _WORDS_KEYS):
            words = public_text(_words(fields))
            if words and speaker.strip().lower() not in _NOT_SPEAKERS:
                yield f"{public_text(speaker)}: {words}"
            return
        node = list(node.values())
    if isinstance(node, list):
        for item in node:
            yield from _messages(item)


def _words(node: Any) -> str:
    if isinstance(node, list):
        return "\n".join(filter(None, map(_words, node)))
    if not isinstance(node, dict):
        return node if isinstance(node, str) else ""
    fields = _fields(node)
    if fields.get("thought") is True or str(fields.get("type")).strip().lower() in _NOT_SPEECH:
        return ""
    return next(filter(None, (_words(fields.get(key)) for key in _WORDS_KEYS)), "")


def _fields(node: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in node.items()}
