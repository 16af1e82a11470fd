"""The cache of documents that have been read, by their content, with a full-text index."""

from __future__ import annotations

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec
from msgspec import Struct

from crucible_tui.core.messages import CrucibleError
from crucible_tui.core.records import ContextFile
from crucible_tui.storage.files import explained

# Its number goes up when a reader, or the cutting into passages, changes.
INDEX_FILE = "evidence-1.sqlite"
_TABLES = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS documents (digest TEXT PRIMARY KEY, summary BLOB, first, last);
CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, digest TEXT, body BLOB);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(terms, content='', tokenize='porter');
"""
_UNSPACED = re.compile(r"[가-힣ぁ-ヿ一-鿿]+")
_MOST_TERMS = 200


class Summary(Struct, frozen=True):
    """What is known of a document without its passages. A small one is here `whole`."""

    tokens: int
    whole: ContextFile | None = None
    blank: list[str] = []
    about: str = ""


def terms(text: str) -> str:
    """Hangul as pairs of syllables, so that a word is found whatever particle follows it."""

    def pairs(run: re.Match[str]) -> str:
        return f" {' '.join(run[0][n : n + 2] for n in range(max(len(run[0]) - 1, 1)))} "

    return _UNSPACED.sub(pairs, text)


class Index:
    """An open cache. Each document goes in whole or not at all."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def summary(self, digest: str) -> Summary | None:
        query = "SELECT summary FROM documents WHERE digest = ?"
        row = self._database.execute(query, [digest]).fetchone()
        return msgspec.json.decode(row[0], type=Summary) if row else None

    def add(self, digest: str, summary: Summary, passages: Iterable[ContextFile]) -> None:
        with self._database as database:
            database.execute("BEGIN IMMEDIATE")
            if self.summary(digest):  # Another session was reading it at the same time.
                return
            first = database.execute("SELECT coalesce(max(id), 0) + 1 FROM passages").fetchone()[0]
            last = first - 1
            for last, passage in enumerate(passages, first):
                body, words = msgspec.json.encode(passage), terms(passage.text or "")
                database.execute("INSERT INTO passages VALUES (?, ?, ?)", [last, digest, body])
                database.execute("INSERT INTO words(rowid, terms) VALUES (?, ?)", [last, words])
            row = [digest, msgspec.json.encode(summary), first, last]
            database.execute("INSERT INTO documents VALUES (?, ?, ?, ?)", row)

    def search(
        self, query: str, digests: Sequence[str], limit: int
    ) -> list[tuple[str, ContextFile]]:
        """The best passages of these documents, each with its digest. A query is only words."""
        words = [*dict.fromkeys(re.findall(r"[^\W_]+", terms(query).lower()))][:_MOST_TERMS]
        rows = self._database.execute(
            "SELECT digest, body FROM passages JOIN ("
            "  SELECT words.rowid AS found, rank FROM words CROSS JOIN passages ON id = words.rowid"
            "  WHERE words MATCH ? AND digest IN (SELECT value FROM json_each(?))"
            "  ORDER BY rank LIMIT ?"
            ") ON id = found ORDER BY rank",
            [" OR ".join(f'"{word}"' for word in words or [""]), json.dumps(digests), limit],
        )
        return [(digest, msgspec.json.decode(body, type=ContextFile)) for digest, body in rows]

    def passages(self, digest: str) -> Iterator[ContextFile]:
        rows = self._database.execute(
            "SELECT body FROM documents JOIN passages ON id BETWEEN first AND last"
            " WHERE documents.digest = ? ORDER BY id",
            [digest],
        )
        return (msgspec.json.decode(body, type=ContextFile) for (body,) in rows)


@contextmanager
def opened(cache: Path) -> Iterator[Index]:
    path = cache / INDEX_FILE
    with explained("error.write", path):
        cache.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
    try:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database:
            database.executescript(_TABLES)
            yield Index(database)
    except sqlite3.Error as error:
        raise CrucibleError("error.index", file=str(path), detail=str(error)) from error
