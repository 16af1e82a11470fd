"""Takes a provider's key for the system keyring. The key is never shown or written to a file."""

from __future__ import annotations

import asyncio

from textual.app import ComposeResult
from textual.widgets import Input

from crucible_tui.ui.dialogs.base import Dialog, box
from crucible_tui.ui.widgets.block_view import BlockView
from crucible_tui.ui.widgets.inputs import Choice
from crucible_tui.views.blocks import Line


class KeyDialog(Dialog[bool]):
    AUTO_FOCUS = "Input"

    def __init__(self) -> None:
        super().__init__()
        lanes = self.room.installation.lanes
        owners = {lane.api_key_env: name for name, lane in lanes.configured.items()}
        owners |= {provider.keys[0]: name for name, provider in lanes.known.providers.items()}
        options = [(key, f"{name} ({key})") for key, name in owners.items() if key]
        self._variable = Choice(self.t("settings.key_for"), options, options[0][0])

    def compose(self) -> ComposeResult:
        about = BlockView([Line(self.t("settings.key_how"))])
        about.can_focus = False
        secret = Input(placeholder=self.t("settings.key_paste"), password=True, compact=True)
        secret.cursor_blink = False
        with box(self.t("key.settings.key"), self.t("dialog.hint")):
            yield from (about, self._variable, secret)

    async def on_input_submitted(self, event: Input.Submitted) -> None:
        if not (key := event.value.strip()):
            return
        lanes = self.room.installation.lanes
        with self.reporting():
            await asyncio.to_thread(lanes.keys.store, self._variable.value, key)
            await lanes.discover()
            self.room.toast(self.t("settings.key_saved", name=self._variable.value))
            self.finish(True)
