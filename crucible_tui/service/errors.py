"""What the Python API raises. Each says its cause in a sentence."""

from __future__ import annotations

from crucible_tui.views.result import Result


class Error(Exception):
    """Any error of the Python API."""


class InputError(Error):
    """A question, option, file, session or setting can't be used. Nothing was spent."""


class SessionError(Error):
    """A session went wrong after it began. It is saved, and `result` is what it holds."""

    def __init__(self, text: str, result: Result) -> None:
        super().__init__(text)
        self.result = result


class IncompleteError(SessionError):
    """No ruling, or no answer to a follow-up, was reached; or a gate could not be relied on."""


class OutputError(SessionError):
    """The ruling was reached, but the transcript, the log's row or the change was not written."""
