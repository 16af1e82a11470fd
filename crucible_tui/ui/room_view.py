"""What the live room's controller needs from its screen."""

from __future__ import annotations

from collections.abc import Coroutine
from typing import Any, Literal, Protocol

from crucible_tui.core.messages import Message
from crucible_tui.core.questions import Answer, Form

Severity = Literal["information", "warning", "error"]


class RoomView(Protocol):
    """The screen, as the controller sees it."""

    @property
    def draft(self) -> str:
        """What is typed in the text box."""

    def clear_draft(self) -> None: ...

    def invite_argument(self) -> None:
        """Show the last round, with the text box ready."""

    def follow_along(self) -> None:
        """Turn to whatever is said next, even if the user was looking back."""

    def show_last_page(self) -> None: ...

    def show_verdict(self, then: str = "") -> None: ...

    def redraw(self) -> None: ...

    def redraw_soon(self) -> None: ...

    def toast(self, message: Message, severity: Severity) -> None: ...

    async def in_front(self) -> None:
        """Wait for the user to close whatever they have open over the room."""

    async def ask(self, form: Form) -> Answer | None: ...

    async def pick_lane(self) -> str | None: ...

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        """Run steps that wait for dialogs."""

    def crash(self, error: Exception) -> None: ...
