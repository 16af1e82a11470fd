"""A prompt as parts, so that it can be fitted to a lane and its quotations traced."""

from __future__ import annotations

import re

from msgspec import Struct
from msgspec.structs import replace

from crucible_tui.core.quotations import Source
from crucible_tui.core.records import ContextFile
from crucible_tui.core.text import estimate_tokens

_FENCE_TAG = re.compile(r"<(?=\s*/?\s*material)", re.IGNORECASE)
CUT_MARK = "\n[… shortened to fit …]\n"


class Material(Struct, frozen=True):
    """Outside text for a seat to read. With a `turn` and `seat`, or a `file`, it can be quoted.

    When a prompt is too long, the lowest `priority` is shortened first. Material that is `whole`
    is never shortened: the call is refused instead.
    """

    title: str
    text: str
    turn: str | None = None
    seat: str = ""
    names: tuple[str, ...] = ()
    priority: int = 1
    whole: bool = False
    file: ContextFile | None = None

    def fenced(self) -> str:
        title = _FENCE_TAG.sub("&lt;", " ".join(self.title.replace('"', "'").split()))
        return f'<material title="{title}">\n{_FENCE_TAG.sub("&lt;", self.text)}\n</material>'

    def shortened(self, tokens: int) -> Material:
        """Keep the start and the end, where a speech has its tags and a log its latest rows."""
        keep = len(self.text) * max(tokens, 0) // max(estimate_tokens(self.text), 1)
        head, tail = self.text[: keep * 2 // 3], self.text[len(self.text) - keep // 3 :]
        # Half a word or half a number must not become quotable.
        head, tail = head[: max(head.rfind(" "), 0)], tail.partition(" ")[2]
        return replace(self, text=head + CUT_MARK + tail)


class Prompt(Struct, frozen=True):
    """What all seats share comes first and the seat's own task last, so caches can reuse it."""

    system: str
    materials: tuple[Material, ...]
    task: str

    @property
    def user(self) -> str:
        return "\n\n".join([*(material.fenced() for material in self.materials), self.task])

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.system) + estimate_tokens(self.user)

    @property
    def sources(self) -> list[Source]:
        return [
            Source(name, m.seat, m.text, m.names, m.file)
            for m in self.materials
            if (name := m.file.name if m.file else m.turn)
        ]
