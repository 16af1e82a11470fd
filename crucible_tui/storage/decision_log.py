"""The user's decision log. Crucible adds rows and fills cells; every other byte stays."""

from __future__ import annotations

import hashlib
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from msgspec import Struct

from crucible_tui.core import markdown
from crucible_tui.core.messages import CrucibleError
from crucible_tui.core.text import clean, fold
from crucible_tui.storage.files import Decoded, decode, explained, read_bytes, write_atomically
from crucible_tui.storage.markdown_tables import MarkdownTable, Row, find_tables

# Each field's column names, best first: a table with both Question and Decision means the
# second as its verdict.
_COLUMN_NAMES = {
    "date": "date decided decidedon decisiondate datedecided when day 날짜 일자 일시 결정일",
    "question": "question topic proposition subject issue title decision what "
    "질문 안건 주제 논제 의제 결정사항 의사결정 결정",
    "verdict": "verdict ruling recommendation conclusion call judgment judgement decision "
    "판결 판정 평결 결론 판단 결정",
    "prediction": "prediction forecast expectation expected expectedoutcome 예측 예상 전망",
    "review_date": "reviewdate review reviewon reviewby revisit revisitdate checkin followup due "
    "검토일 재검토일 검토날짜 검토일자 검토예정일 리뷰일 리뷰날짜 회고일",
    "outcome": "actualoutcome outcome actual actualresult result whathappened 실제결과 결과 실제",
    "accuracy": "accuracy accurate correct hit right score 정확도 적중 적중여부 정확성",
}
FIELDS = tuple(_COLUMN_NAMES)
REQUIRED = ("date", "question", "verdict")
_HANGUL = re.compile("[가-힣]")
Edit = tuple[int, int, str]


class Decision(Struct, frozen=True):
    """One row, by field. `nth` tells rows apart that read the same."""

    fields: dict[str, str]
    nth: int = 0


class DecisionLog:
    """The file as it was when it was read. Each change reads it afresh under a lock."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._data = read_bytes(path) if os.path.exists(path) else b""
        self._file = decode(self._data, str(path)) if self._data else Decoded("")
        self._text = self._file.text
        ending = re.search(r"\r\n|\r|\n", self._text)
        self._newline = ending.group() if ending else "\n"
        found = ((table, self._columns(table)) for table in find_tables(self._text))
        # Two known columns make a table look like a log, even if it can't be used as one.
        self._likely = [(table, columns) for table, columns in found if len(columns) > 1]
        self._tables = [found for found in self._likely if found[1].keys() >= set(REQUIRED)]

    @property
    def lacking(self) -> list[list[str]]:
        """For each table that looks like a log and is not read, the fields that it needs."""
        needs = ([n for n in REQUIRED if n not in has] for table, has in self._likely if table.rows)
        return list(filter(None, needs))

    @property
    def has_only_prose(self) -> bool:
        lines = (line.strip() for line in self._text.splitlines())
        return not self._likely and any(line and not line.startswith("#") for line in lines)

    @property
    def language(self) -> str | None:
        """That of the column names, where the file shows it."""
        if not self._likely:
            return "ko" if _HANGUL.search(self._text) else None
        header = (self._tables or self._likely)[-1][0].header
        return "ko" if _HANGUL.search(self._text, header.start, header.end) else "en"

    @property
    def fields(self) -> set[str]:
        """The fields that a new row has a column for."""
        return set(self._tables[-1][1] if self._tables else FIELDS)

    def decisions(self) -> list[Decision]:
        return [decision for decision, *_ in self._rows()]

    def holds(self, row: Mapping[str, str]) -> bool:
        wanted = {name: " ".join(row[name].split()) for name in REQUIRED}
        return any(wanted.items() <= decision.fields.items() for decision in self.decisions())

    def _cell(self, row: Row, column: int) -> str:
        start, end = row.cells[column] if column < len(row.cells) else (0, 0)
        words = re.sub(r"^(\*\*|__|`)(.*)\1$", r"\2", self._text[start:end].strip())
        return clean(markdown.unescape(re.sub(r"(?i)<br ?/?>", " ", words)))

    def _columns(self, table: MarkdownTable) -> dict[str, int]:
        names = [
            re.sub(r"\(.*?\)|[\W_]", "", fold(self._cell(table.header, column)))
            for column in range(len(table.header.cells))
        ]
        columns: dict[str, int] = {}
        for field, spellings in _COLUMN_NAMES.items():
            found = (names.index(name) for name in spellings.split() if name in names)
            column = next((index for index in found if index not in columns.values()), None)
            if column is not None:
                columns[field] = column
        return columns

    def _rows(self) -> Iterator[tuple[Decision, MarkdownTable, dict[str, int], Row]]:
        seen: dict[tuple[str, ...], int] = {}
        for table, columns in self._tables:
            for row in table.rows:
                fields = {name: self._cell(row, column) for name, column in columns.items()}
                key = tuple(fields.values())
                seen[key] = seen.get(key, -1) + 1
                if fields["question"] or fields["verdict"]:
                    yield Decision(fields, seen[key]), table, columns, row

    def _appending(self, values: Mapping[str, str], headers: Mapping[str, str]) -> Edit:
        if not self._tables:
            return self._new_table(values, headers)
        table, columns = self._tables[-1]
        cells = [""] * len(table.header.cells)
        for name, column in columns.items():
            cells[column] = markdown.escape(values.get(name, ""))
        last = table.rows[-1] if table.rows else table.rule
        # Without its outer pipe, a first cell could read as a list item, and an empty one vanish.
        bare = not table.header.opens and cells[0][:1].isalpha() and bool(cells[-1])
        line = " | ".join(cells) if bare else _piped(cells)
        return last.end, last.end, self._newline + last.margin + line

    def _new_table(self, values: Mapping[str, str], headers: Mapping[str, str]) -> Edit:
        lines = [
            _piped([headers[name] for name in FIELDS]),
            "|" + "---|" * len(FIELDS),
            _piped([markdown.escape(values.get(name, "")) for name in FIELDS]),
            "",
        ]
        table = self._newline.join(lines)
        gap = self._newline * (1 if self._text.endswith(("\n", "\r")) else 2) if self._text else ""
        end, before = len(self._text), len(find_tables(self._text))
        if len(find_tables(self._text + gap + table)) == before:
            raise CrucibleError("error.log_open_block", file=str(self.path))
        return end, end, gap + table

    def _filling(
        self, decision: Decision, values: Mapping[str, str], headers: Mapping[str, str]
    ) -> list[Edit]:
        found = next((place for place in self._rows() if place[0] == decision), None)
        if found is None:
            raise CrucibleError("error.log_changed", file=str(self.path))
        _, table, columns, row = found
        # A row may have more cells than the header. They are the user's, so new ones go beyond.
        width = max(len(table.header.cells), len(row.cells))
        added = [name for name in values if name not in columns]
        edits = []
        if added:
            names = [""] * (width - len(table.header.cells)) + [headers[name] for name in added]
            edits.append(self._extending(table.header, names))
            edits.append(self._extending(table.rule, ["---"] * len(names)))
            columns = columns | {name: width + n for n, name in enumerate(added)}
        cells = {columns[name]: markdown.escape(value) for name, value in values.items()}
        for column, words in cells.items():
            if column < len(row.cells):
                edits.append((*row.cells[column], f" {words} "))
        if beyond := [cells.get(column, "") for column in range(len(row.cells), max(cells) + 1)]:
            edits.append(self._extending(row, beyond))
        return edits

    def _extending(self, row: Row, cells: list[str]) -> Edit:
        end = row.start + len(self._text[row.start : row.end].rstrip())
        return end, end, _piped(cells)[1:] if row.closes else " " + _piped(cells)

    def _write(self, edits: list[Edit]) -> None:
        """Splice in bytes. What the file's encoding lacks becomes a character reference."""
        codec, data = self._file.codec, self._data
        for start, end, words in sorted(edits, reverse=True):
            first, last = (
                len(self._file.mark) + len(self._text[:offset].encode(codec))
                for offset in (start, end)
            )
            data = data[:first] + words.encode(codec, "xmlcharrefreplace") + data[last:]
        write_atomically(self.path, data)


def _piped(cells: list[str]) -> str:
    return "|" + "|".join(f" {cell} " if cell else " " for cell in cells) + "|"


@contextmanager
def _locked(path: Path) -> Iterator[DecisionLog]:
    # The lock is kept out of the user's folder, which may be a repository or a synced vault.
    digest = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:24]
    lock = FileLock(Path(tempfile.gettempdir()) / f"crucible-{digest}.lock", mode=0o666)
    with explained("error.write", path):
        try:
            with lock.acquire(timeout=10):
                yield DecisionLog(path)
        except Timeout:
            raise CrucibleError("error.log_busy", file=str(path)) from None


def append_row(path: Path, values: Mapping[str, str], headers: Mapping[str, str]) -> None:
    """Add a decision. `headers` name the columns if a table has to be made."""
    with _locked(path) as log:
        log._write([log._appending(values, headers)])


def fill_cells(
    path: Path, decision: Decision, values: Mapping[str, str], headers: Mapping[str, str]
) -> None:
    """Set some of a row's cells. A field with no column gets one, named by `headers`."""
    with _locked(path) as log:
        log._write(log._filling(decision, values, headers))
