"""Fits a prompt and its reply into a lane's context window."""

from __future__ import annotations

from msgspec import Struct
from msgspec.structs import replace

from crucible_tui.core.lane import LaneError, LaneInfo
from crucible_tui.core.prompt import CUT_MARK, Prompt
from crucible_tui.core.text import estimate_tokens

_ROOM_FOR_REASONING = 8000
_FEWEST_TOKENS = 60


class Fitted(Struct, frozen=True):
    prompt: Prompt
    expected_tokens: int
    max_tokens: int
    shortened: list[str]


def expected_tokens(words: int, language: str) -> int:
    return int(words * (2 if language == "en" else 3.5)) + 60


def fit(prompt: Prompt, lane: LaneInfo, words: int, language: str) -> Fitted:
    expected = expected_tokens(words, language)
    most = lane.reply_tokens or 2 * expected + (
        0 if lane.kind == "embedded" else _ROOM_FOR_REASONING
    )
    most = min(most, lane.max_output or most)
    if lane.context_window is None:
        return Fitted(prompt, expected, most, [])
    reserved = min(2 * expected, most, lane.context_window // 3)
    shorter = _shortened(prompt, lane.context_window - reserved)
    if shorter is None:
        raise LaneError("too_big", f"about {prompt.tokens} tokens for {lane.context_window}")
    kept = set(shorter.materials)
    cut = [material.title for material in prompt.materials if material not in kept]
    return Fitted(shorter, expected, min(most, lane.context_window - shorter.tokens), cut)


def _shortened(prompt: Prompt, room: int) -> Prompt | None:
    """Trim the least needed material first, the longest of it most. Drop some only at the last."""
    for priority in sorted({material.priority for material in prompt.materials}):
        if prompt.tokens <= room:
            break
        sizes = {
            index: estimate_tokens(material.text)
            for index, material in enumerate(prompt.materials)
            if material.priority == priority and not material.whole
        }
        allowed = sum(sizes.values()) - (prompt.tokens - room)
        cap = max(_level(list(sizes.values()), allowed) - estimate_tokens(CUT_MARK) - 2, 0)
        cap = max(cap, _FEWEST_TOKENS)
        materials = [
            material.shortened(cap) if sizes.get(index, 0) > cap + 10 else material
            for index, material in enumerate(prompt.materials)
        ]
        prompt = replace(prompt, materials=tuple(materials))
    excess = prompt.tokens - room
    dropped = set()
    for index, material in sorted(enumerate(prompt.materials), key=lambda m: m[1].priority):
        if excess > 0 and not material.whole:
            dropped.add(index)
            excess -= estimate_tokens(material.fenced()) - (20 if len(dropped) == 1 else 0)
    if dropped:
        rest = tuple(m for index, m in enumerate(prompt.materials) if index not in dropped)
        remark = f"({len(dropped)} pieces of material were left out to fit.)\n\n"
        prompt = replace(prompt, materials=rest, task=remark + prompt.task)
    return prompt if prompt.tokens <= room else None


def _level(sizes: list[int], allowed: int) -> int:
    """The highest cap on each size that keeps their sum within `allowed`."""
    for index, size in enumerate(sorted(sizes)):
        share = allowed // (len(sizes) - index)
        if size > share:
            return share
        allowed -= size
    return max(sizes, default=0)
