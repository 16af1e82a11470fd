"""Prices and context windows from litellm's own table, read without importing litellm."""

from __future__ import annotations

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec

_TABLE = "model_prices_and_context_window_backup.json"


@cache
def _table() -> dict[str, msgspec.Raw]:
    spec = find_spec("litellm")
    try:
        data = Path(spec.origin).with_name(_TABLE).read_bytes() if spec and spec.origin else b"{}"
        return msgspec.json.decode(data, type=dict[str, msgspec.Raw])
    except (OSError, msgspec.MsgspecError):
        return {}


def _entry(name: str) -> dict[str, Any]:
    entry = msgspec.json.decode(_table()[name]) if name in _table() else {}
    return _entry(entry["alias_of"]) | entry if "alias_of" in entry else entry


def look_up(model: str) -> dict[str, Any]:
    """The table's entry for a model, or an empty one."""
    provider, _, bare = model.partition("/")
    entry = _entry(model) or _entry(bare)
    # The same model costs something else through another provider.
    same_seller = model in _table() or str(entry.get("litellm_provider")).startswith(provider)
    return entry if same_seller else {}
