"""Where a lane's key comes from."""

from __future__ import annotations

import os

from crucible_tui.lanes.faults import fault, keep_secret


class Keys:
    def get(self, variable: str) -> str | None:
        return keep_secret(os.environ.get(variable, "").strip() or None)

    def require(self, variable: str | None) -> str | None:
        if variable is None:
            return None
        key = self.get(variable)
        if key is None:
            raise fault("key", f"{variable} is not set")
        if not (key.isascii() and key.isprintable()):
            raise fault("key", f"{variable} holds characters that no key has")
        return key
