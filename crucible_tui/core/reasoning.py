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
_ANY_TAG = "|".join(map(re.escape, _TAGS))
# A tag in a code span or a closed fence is being talked about, as in a review of code that
# handles such tags.
_CODE = r"^ {0,3}```[^`\n]*\n(?:(?! {0,3}```).*\n)*+ {0,3}```|(?<!`)`(?=[^`\s])[^`\n]{1,200}`"
_TAG_OR_CODE = re.compile(rf"{_CODE}|(?P<tag>{_ANY_TAG})", re.I | re.ASCII | re.MULTILINE)
# Reasoning may end in code, so there a tag is a mention only with a backtick on each side.
_END_OF = {
    opener: re.compile(rf"(?<!`){tag}|{tag}(?!`)", re.IGNORECASE | re.ASCII)
    for opener, tag in zip(_CLOSER, map(re.escape, _CLOSER.values()), strict=True)
}
_LONGEST_TAG = max(map(len, _TAGS))


def public_text(reply: str, *, partial: bool = False) -> str:
    """The clean reply without its reasoning.

    It always reads the whole reply so far, so chunking can't change the result. With `partial`,
    an ending that may still grow into a tag is held back.
    """
    text = clean(reply)
    kept: list[str] = []
    start = position = 0
    while match := _TAG_OR_CODE.search(text, position):
        tag, position = (match["tag"] or "").lower(), match.end()
        if tag in _CLOSER and not text.endswith("`", 0, match.start()):
            kept.append(text[start : match.start()])
            end = _END_OF[tag].search(text, position)
            start = position = end.end() if end else len(text)
        elif tag and tag not in _CLOSER:
            # Some chat templates put the opening tag in the prompt, so all before was reasoning.
            kept, start = [], position
    kept.append(text[start:])
    public = "".join(kept)
    return (_without_tag_start(public) if partial else public).strip()


def _without_tag_start(text: str) -> str:
    for length in range(min(_LONGEST_TAG, len(text)), 0, -1):
        ending = text[-length:].lower()
        if any(tag.startswith(ending) for tag in _TAGS):
            return text[:-length]
    return text
