"""Tells, before the commands are even loaded, whether this one is going to need litellm.

A wrong guess changes no result: litellm then starts when it is first needed, or goes unused.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from itertools import pairwise

from crucible_tui.service.installation import Installation

NO_MODEL_COMMANDS = {
    "completion", "doctor", "export", "journal", "lanes", "personas", "replay", "sessions",
}  # fmt: skip
_NO_MODEL_FLAGS = {"-h", "--help", "--version", "--dry-run"}


def needs_litellm(arguments: Sequence[str], installation: Installation) -> bool:
    if not arguments or NO_MODEL_COMMANDS & {arguments[0]} or _NO_MODEL_FLAGS & set(arguments):
        return False
    words = [part for argument in arguments for part in argument.split("=", 1)]
    lanes = installation.config.lanes
    tiers = (installation.setting(f"tiers.{tier}") for tier in ("fast", "mid", "strong"))
    names = (
        [value for flag, value in pairwise(words) if flag == "--model"]
        or [str(name) for name in tiers if name]
        or list(lanes)[:1]
    )
    # Discovery makes a litellm lane of a provider's key, and puts it first.
    has_key = not os.environ.get("CRUCIBLE_NO_DISCOVERY") and any(
        name.endswith("_API_KEY") and value for name, value in os.environ.items()
    )
    if not names:
        return has_key
    return any(
        lanes[name].kind == "litellm" if name in lanes else has_key or "/" in name
        for name in names
        if not name.startswith("embedded")
    )
