"""Prices and context windows from litellm's own table, read without importing litellm."""

from __future__ import annotations

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec

from crucible_tui.core.price import Price
from crucible_tui.storage.config import LaneConfig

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


def listing_of(lane: LaneConfig, model: str) -> dict[str, Any]:
    return look_up(model) if lane.kind in ("direct", "litellm") else {}


def price_of(lane: LaneConfig, listed: dict[str, Any], is_ollama: bool) -> Price | None:
    rates = (listed.get("input_cost_per_token"), listed.get("output_cost_per_token"))
    if lane.input_usd_per_million is not None and lane.output_usd_per_million is not None:
        rates = (lane.input_usd_per_million / 1e6, lane.output_usd_per_million / 1e6)
    elif lane.kind == "embedded":
        rates = (0, 0)
    elif not (any(rates) or is_ollama):
        rates = (None, None)  # The table writes 0 for prices that it does not know.
    return None if rates[0] is None or rates[1] is None else Price(rates[0], rates[1])


def thinking_tokens(lane: LaneConfig, listed: dict[str, Any]) -> int:
    return 0
