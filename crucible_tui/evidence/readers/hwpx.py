"""한글's HWPX, by paragraph. syhwp would run together the cells of a table within a table."""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from hwpx import TextExtractor

from crucible_tui.evidence.pieces import Part, Piece, as_paragraphs, table


def read(path: str) -> Iterator[Piece]:
    with TextExtractor(path) as extractor:
        sections = (section.element for section in extractor.iter_sections())
        yield from as_paragraphs(line for root in sections for line in _lines(extractor, root))


def _lines(extractor: TextExtractor, element: Element) -> Iterator[tuple[str, Part]]:
    def cell_text(cell: Element) -> str:
        return " ".join(text for text, _ in _lines(extractor, cell))

    for child in element:
        if child.tag.endswith("}p"):
            yield extractor.paragraph_text(child), "text"
        if not child.tag.endswith("}tr"):
            yield from _lines(extractor, child)
    yield from table([*map(cell_text, row.findall("{*}tc"))] for row in element.findall("{*}tr"))
