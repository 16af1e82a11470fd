"""Dialogs that only show something: any blocks, or the turn that a quotation came from."""

from __future__ import annotations

from collections.abc import Sequence

from textual.app import ComposeResult

from crucible_tui.core.quotations import locate, quotable_text
from crucible_tui.core.records import Turn
from crucible_tui.core.state import State
from crucible_tui.ui.base import RoomNode
from crucible_tui.ui.dialogs.base import Dialog, box
from crucible_tui.ui.widgets.block_view import BlockView
from crucible_tui.ui.widgets.drawing import Drawable, inline
from crucible_tui.views import blocks as b


class ReadingDialog(Dialog[None]):
    ACTIONS = ("source.back",)
    BINDINGS = [("enter", "back")]

    def __init__(
        self,
        title: str,
        blocks: Sequence[Drawable],
        marks: tuple[str, ...] = (),
        state: State | None = None,
    ) -> None:
        super().__init__()
        self._title, self._state = title, state
        self.document = BlockView()
        self.document.show(blocks, marks)

    def compose(self) -> ComposeResult:
        with box(self._title, self.t("dialog.back"), "-reading"):
            yield self.document

    def action_back(self) -> None:
        self.finish(None)

    def on_document_followed(self, event: BlockView.Followed) -> None:
        if self._state:
            follow(self, self._state, event.link)


def quoted_words(origin: RoomNode, source: Turn, link: b.Quotation) -> tuple[str, ...]:
    """What to highlight in the turn that a quotation came from."""
    text = quotable_text(source.text, source.seat)
    pieces = [line for span in locate(link.text, text) for line in text[slice(*span)].split("\n")]
    return tuple(_as_drawn(piece, origin) for piece in pieces)


def follow(origin: RoomNode, state: State, link: b.Link) -> None:
    """Open what a link points at, with its words highlighted."""
    t = origin.t
    if isinstance(link, b.Quotation) and (turn := state.turns.get(link.source or "")):
        title = " · ".join(filter(None, [b.title_of(turn, state, t), b.standing_of(turn, t)]))
        marks = quoted_words(origin, turn, link)
        origin.room.push_screen(ReadingDialog(title, b.turn_blocks(turn, state, t), marks, state))
    elif not isinstance(link, b.Quotation) and link.place is not None:
        from crucible_tui.ui.dialogs.code import CodeDialog, code_of

        if target := code_of(state, link.within if isinstance(link, b.Line) else None):
            origin.room.push_screen(CodeDialog(target, link.place))


def _as_drawn(piece: str, origin: RoomNode) -> str:
    """A stretch of a speech as it reads on screen, though it may start or end inside emphasis."""
    words = inline(piece.lstrip("-*+ "), origin.colours).plain
    return words.replace("**", "").replace("`", "").strip()
