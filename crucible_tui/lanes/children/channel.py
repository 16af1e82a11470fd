"""A child's line to its parent: JSON Lines on standard input and output."""

from __future__ import annotations

import json
import os
import sys
import threading
from collections.abc import Callable
from typing import Any


class Channel:
    """Takes standard output for itself, so that a library that prints can't corrupt it."""

    def __init__(self, on_message: Callable[[dict[str, Any]], object] = lambda _: None) -> None:
        self._out = os.fdopen(os.dup(1), "w", encoding="ascii")
        self._lock = threading.Lock()
        os.dup2(2, 1)
        threading.Thread(target=self._listen, args=(on_message,), daemon=True).start()

    def _listen(self, on_message: Callable[[dict[str, Any]], object]) -> None:
        # Not sys.stdin: a daemon thread that holds its lock aborts the interpreter's shutdown.
        with open(os.dup(sys.stdin.fileno()), "rb") as incoming:
            for line in incoming:
                on_message(json.loads(line))
        os._exit(0)  # The parent is gone.

    def send(self, **message: Any) -> None:
        with self._lock:
            self._out.write(json.dumps(message) + "\n")
            self._out.flush()
