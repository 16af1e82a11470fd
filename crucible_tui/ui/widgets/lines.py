"""Single lines of text, measured in cells."""

from __future__ import annotations

import io

from rich.console import Console
from rich.text import Text
from textual.strip import Strip

_CONSOLE = Console(file=io.StringIO(), color_system="truecolor", width=10_000)


def strip_of(text: Text) -> Strip:
    styled = Text("").append_text(text)  # `render` leaves out a text's base style.
    return Strip(styled.render(_CONSOLE), text.cell_len)


def folded(text: Text, width: int) -> list[Text]:
    """All of the text, on lines of at most `width` cells. The widest character takes two."""
    return list(text.wrap(_CONSOLE, max(width, 2), overflow="fold", tab_size=4))


def fitted(text: Text, width: int, *, pad: bool = False) -> Text:
    """A copy that takes at most `width` cells."""
    text = text.copy()
    text.truncate(max(width, 0), overflow="ellipsis" if width > 1 else "crop", pad=pad)
    return text


def spread(left: Text, right: Text, width: int, fill: Text | None = None) -> Text:
    """One line with `left` and `right` at its ends. `left` is the one to be cut."""
    right = fitted(right, width)
    left = fitted(left, width - right.cell_len - bool(right))
    gap = width - left.cell_len - right.cell_len
    between = Text(" " * gap)
    if fill and gap > 2:
        between = Text.assemble(" ", (fill.plain * (gap - 2), fill.style), " ")
    return Text.assemble(left, between, right)
