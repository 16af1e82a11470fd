"""Shows how far the reading of attachments has come. Closing it stops the reading."""

from __future__ import annotations

from textual.app import ComposeResult

from crucible_tui.core.messages import Message
from crucible_tui.ui.dialogs.base import Dialog, box
from crucible_tui.ui.widgets.block_view import BlockView
from crucible_tui.views.blocks import Line


class ProgressDialog(Dialog[bool]):
    def __init__(self) -> None:
        super().__init__(unasked=True)
        self._text = BlockView([], classes="remarks")

    def compose(self) -> ComposeResult:
        with box(self.t("attach.title"), self.t("attach.stop")):
            yield self._text

    def tell(self, progress: Message) -> None:
        self._text.show([Line(self.t.render(progress))])
