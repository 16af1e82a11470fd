"""The text box of Home and the live room, in which a path or an address becomes an attachment."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.filesize import decimal
from textual import events
from textual.content import Content
from textual.message import Message

from crucible_tui.core.evidence import some_of
from crucible_tui.ui.dialogs.pickers import Picker
from crucible_tui.ui.mentions import MENTION, completions, dropped
from crucible_tui.ui.widgets.inputs import Composer

_NAMES_ON_THE_BORDER = 3


def with_size(name: str, size: int) -> str:
    return f"{name} ({decimal(size)})" if size else name


class AttachingComposer(Composer):
    """Tab completes a word that starts with `@`. Its border lists what is attached."""

    @dataclass
    class Attached(Message):
        sources: list[Path | str]

    def __init__(self, seats: Callable[[], Sequence[str]] = tuple, **options: Any) -> None:
        super().__init__(**options)
        self._seats = seats
        # A review takes a path as its target, so there a pasted one stays text.
        self.attaches_drops = True

    def list_attached(self, labels: Sequence[str]) -> None:
        self.border_subtitle = Content(some_of(labels, _NAMES_ON_THE_BORDER))

    def on_paste(self, event: events.Paste) -> None:
        if self.attaches_drops and (sources := dropped(event.text)):
            event.stop()
            event.prevent_default()
            self.post_message(self.Attached(sources))

    @property
    def _begun(self) -> str | None:
        row, column = self.cursor_location
        found = re.search(rf"{MENTION.pattern}$", self.document[row][:column])
        return found[1] if found else None

    def on_key(self, event: events.Key) -> None:
        if event.key == "tab" and (begun := self._begun) is not None:
            event.stop()
            event.prevent_default()
            self._complete(begun)

    def _complete(self, begun: str) -> None:
        found = completions(begun, self._seats(), self.paths)
        whole = [(begun, f"{begun} — {self.t('attach.folder')}")] if begun.endswith("/") else []
        if len(found) == 1 and not whole:
            self._take(begun, found[0])
        elif found:
            picker = Picker(f"@{begun}", [*whole, *((name, name) for name in found)])
            self.app.push_screen(picker, lambda name: self._take(begun, name) if name else None)

    def _take(self, begun: str, name: str) -> None:
        row, column = self.cursor_location
        is_seat = name in self._seats()
        goes_deeper = name.endswith("/") and name != begun and " " not in name
        typed = f"@{name} " if is_seat else f"@{name}" if goes_deeper else ""
        start = (row, max(column - len(begun) - 1, 0))
        self.replace(typed, start, (row, column), maintain_selection_offset=False)
        if not typed:
            self.post_message(self.Attached([Path(name)]))

    def action_send(self) -> None:
        """A path that is typed out is attached first, so that it is seen before it is paid for."""
        named = [
            word
            for word in MENTION.findall(self.text)
            if word.strip("./~") and {*"./"} & {*word} and os.path.exists(self.paths.locate(word))
        ]
        if not named:
            return super().action_send()
        self.fill(MENTION.sub(lambda word: word[1] if word[1] in named else word[0], self.text))
        self.post_message(self.Attached([*map(Path, named)]))
