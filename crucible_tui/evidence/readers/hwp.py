"""한글's HWP, by paragraph."""

from __future__ import annotations

from collections.abc import Iterator

import syhwp

from crucible_tui.core.messages import CrucibleError
from crucible_tui.evidence.pieces import Part, Piece, as_paragraphs, table


def read(path: str) -> Iterator[Piece]:
    try:
        return as_paragraphs(_lines(syhwp.open(path)))
    except syhwp.EncryptedDocumentError as error:
        raise CrucibleError("error.password") from error


def _lines(document: syhwp.Document) -> Iterator[tuple[str, Part]]:
    for block in document.blocks:
        if isinstance(block, syhwp.Table):
            yield from table(block.grid())
        elif not isinstance(block, syhwp.Image):
            yield block.text, "text"
