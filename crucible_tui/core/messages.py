"""Words for the user, kept as a locale key and its values so that any language can show them."""

from __future__ import annotations

from typing import Any

from msgspec import Struct


class Message(Struct, frozen=True, omit_defaults=True):
    """A value named `seat` or `seats` holds seat ids, which a view shows as names."""

    key: str
    values: dict[str, Any] = {}

    @classmethod
    def of(cls, key: str, /, **values: Any) -> Message:
        return cls(key, values)

    @classmethod
    def plain(cls, text: str) -> Message:
        """Words that are shown as they are, in any language."""
        return cls("plain.text", {"text": text})


class CrucibleError(Exception):
    """A fault that the user can understand and mend. It never shows as a traceback."""

    def __init__(self, key: str, /, **values: Any) -> None:
        super().__init__(key, values)
        self.message = Message(key, values)


class NothingToDo(CrucibleError):
    """The input is empty. That is a mistake, except in a gate, which then passes."""


class Halt(Exception):
    """The session can't go on for now. What is finished is kept, and `resume` carries on."""

    def __init__(self, *reasons: Message) -> None:
        super().__init__(*reasons)
        self.reasons = list(reasons)
