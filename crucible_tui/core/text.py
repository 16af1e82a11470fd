"""Outside text, made safe once, where it enters."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from typing import Any, Literal

_ESCAPE_SEQUENCE = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[@-Z\\-_]"
)
# Bidirectional overrides count as controls: they can make a line read as something else.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff]")
_LINE_END = re.compile("\r\n?|[\u2028\u2029]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+|\n")
# Sorting a run of combining marks takes quadratic time, and no writing has one this long.
_LONG_RUN = re.compile(r"((?:[^\w\x00-\x7f]|[\uff9e\uff9f]){64})")


def _normalised(form: Literal["NFC", "NFKC"], text: str) -> str:
    if unicodedata.is_normalized(form, text):
        return text
    return "".join(unicodedata.normalize(form, part) for part in _LONG_RUN.split(text))


def clean(text: str) -> str:
    """Drop terminal escapes and controls, mend surrogates, and normalise line ends and form."""
    if _SURROGATE.search(text):
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _ESCAPE_SEQUENCE.sub("", _LINE_END.sub("\n", text))
    return _normalised("NFC", _CONTROL.sub("", text))


def clean_deep(value: Any) -> Any:
    """Clean every string in decoded JSON or TOML."""
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, list):
        return [clean_deep(item) for item in value]
    if isinstance(value, dict):
        return {clean(key): clean_deep(item) for key, item in value.items()}
    return value


def one_line(text: str, limit: int | None = None) -> str:
    line = " ".join(text.split())
    return line if limit is None or len(line) <= limit else line[: limit - 1] + "…"


def spelt_out(command: str) -> str:
    """For approval: a line break or an escape, dropped or obeyed, could hide a second command."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in command)


def fold(text: str) -> str:
    """The form in which text is searched and names are compared."""
    return _normalised("NFKC", text).casefold()


def sentences(text: str) -> list[str]:
    return [part.strip() for part in _SENTENCE_END.split(text) if part.strip()]


def estimate_tokens(text: str) -> int:
    """A count that errs high: about 3.5 Latin characters to a token, and one for any other."""
    latin = len(text.encode("ascii", "ignore"))
    return int(latin / 3.5) + len(text) - latin


def nearest(name: str, choices: Iterable[str], count: int = 3, cutoff: int = 0) -> list[str]:
    """The choices that a mistyped name most resembles, best first."""
    from rapidfuzz import distance, process

    found = process.extract(
        name,
        list(choices),
        scorer=distance.DamerauLevenshtein.normalized_similarity,
        processor=fold,
        limit=count,
        score_cutoff=cutoff / 100,
    )
    return [choice for choice, _, _ in found]
