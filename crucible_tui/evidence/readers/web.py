"""A web page's main text, by paragraph, without its menus and scripts."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import trafilatura

from crucible_tui.evidence.pieces import FIRST_LINE, Piece, as_paragraphs
from crucible_tui.storage.files import clean_text


def read(path: str) -> Iterator[Piece]:
    source = clean_text(Path(path).read_bytes(), Path(path).name)
    if text := trafilatura.extract(source, favor_recall=True):
        yield from as_paragraphs((line, "text") for line in text.splitlines())
    else:  # A template has no main text, and is read as the code that it is.
        yield Piece(FIRST_LINE, source)
