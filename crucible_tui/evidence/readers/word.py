"""Word, by paragraph, since its pages depend on who lays them out."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from crucible_tui.evidence.pieces import Part, Piece, as_paragraphs, table

_AROUND_THE_BODY = ("/footnotes", "/endnotes", "/header", "/footer")
_SPACES = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:p"): "\n", qn("w:noBreakHyphen"): "-"}
# A text box is stored twice, and so is text that was moved with changes tracked.
_COPIES = ("}Fallback", "}moveFrom")


def read(path: str) -> Iterator[Piece]:
    document = docx.Document(path)
    links = [
        link for link in document.part.rels.values() if link.reltype.endswith(_AROUND_THE_BODY)
    ]
    roots = [document.element.body, *(parse_xml(link.target_part.blob) for link in links)]
    return as_paragraphs(line for root in roots for line in _lines(root))


def _lines(element: Any) -> Iterator[tuple[str, Part]]:
    for child in element.iterchildren("*"):
        if child.tag == qn("w:p"):
            yield _text(child).strip(), "text"
        elif child.tag == qn("w:tbl"):
            rows = _nearest(child, qn("w:tr"))
            yield from table([_text(cell) for cell in _nearest(row, qn("w:tc"))] for row in rows)
        else:
            yield from _lines(child)


def _nearest(element: Any, tag: str) -> Iterator[Any]:
    for child in element.iterchildren("*"):
        yield from [child] if child.tag == tag else _nearest(child, tag)


def _text(element: Any) -> str:
    """python-docx's own `text` leaves out tracked insertions, form fields and text boxes."""
    if element.tag == qn("w:t"):
        return str(element.text or "")
    inside = (child for child in element.iterchildren("*") if not child.tag.endswith(_COPIES))
    return _SPACES.get(element.tag, "") + "".join(map(_text, inside))
