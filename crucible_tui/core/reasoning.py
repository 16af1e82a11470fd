"""Keeps a model's private reasoning out of everything that is shown, parsed or passed on."""

from __future__ import annotations

import re

from crucible_tui.core.text import clean

_XML_NAMES = ("think", "thinking", "thought", "reasoning", "reflection", "seed:think")
_PAIRS = (
    *((f"<{name}>", f"</{name}>") for name in _XML_NAMES),
    ("[think]", "[/think]"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|channel|>analysis", "<|channel|>final<|message|>"),
)
_CLOSER = dict(_PAIRS)
_TAGS = [tag for pair in _PAIRS for tag in pair]
# A tag in backticks is being talked about, as in a review of code that handles such tags.
_TAG = re.compile("(?<!`)(?:" + "|".join(map(re.escape, _TAGS)) + ")", re.IGNORECASE | re.ASCII)
_LONGEST_TAG = max(map(len, _TAGS))


def public_text(reply: str, *, partial: bool = False) -> str:
    """The clean reply without its reasoning.

    It always reads the whole reply so far, so chunking can't change the result. With `partial`,
    an ending that may still grow into a tag is held back.
    """
    text = clean(reply)
    kept: list[str] = []
    position = 0
    awaited: str | None = None
    for match in _TAG.finditer(text):
        tag = match.group().lower()
        if awaited is None and tag in _CLOSER:
            kept.append(text[position : match.start()])
            awaited = _CLOSER[tag]
        elif awaited is None:
            # Some chat templates put the opening tag in the prompt, so all before was reasoning.
            kept, position = [], match.end()
        elif tag == awaited:
            awaited, position = None, match.end()
    if awaited is None:
        kept.append(text[position:])
    public = "".join(kept)
    return (_without_tag_start(public) if partial else public).strip()


def _without_tag_start(text: str) -> str:
    for length in range(min(_LONGEST_TAG, len(text)), 0, -1):
        ending = text[-length:].lower()
        if any(tag.startswith(ending) for tag in _TAGS):
            return text[:-length]
    return text
