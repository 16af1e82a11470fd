"""Turns what the user attached into context files: whole while they fit, and searched beyond."""

from __future__ import annotations

import glob
import hashlib
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct
from msgspec.structs import replace

from crucible_tui.core import limits
from crucible_tui.core.evidence import ADDRESS, some_of
from crucible_tui.core.messages import CrucibleError, Message
from crucible_tui.core.records import ContextFile
from crucible_tui.core.text import clean, estimate_tokens, one_line
from crucible_tui.evidence.download import download, public_name
from crucible_tui.evidence.folders import walk
from crucible_tui.evidence.index import Index, Summary, opened
from crucible_tui.evidence.passages import passages, with_first_line_as_header
from crucible_tui.evidence.pieces import FIRST_LINE, Piece, joined
from crucible_tui.evidence.reading import READERS, DocumentReader
from crucible_tui.storage.files import explained
from crucible_tui.storage.paths import Paths

_OPENING_CHARACTERS = 100


class Gathered(Struct, frozen=True):
    """What the seats get, and what the user is told was left out."""

    files: list[ContextFile]
    remarks: list[Message]


class _Entry(Struct, frozen=True):
    """A file or an address. One that was `named` outright must be read, or it is an error."""

    name: str
    source: Path | str
    named: bool = True


class _Known(Struct, frozen=True):
    """A source that has been read. It is in the index by its `digest`, or else here `whole`."""

    tokens: int
    size: int
    digest: str = ""
    whole: ContextFile | None = None
    blank: list[str] = []
    about: str = ""


# By path, size and time of change, or by address.
Memory = dict[object, _Known | CrucibleError]


class Attacher:
    """One reading of some sources. Another thread may watch its `progress`, and `stop` it."""

    def __init__(self, paths: Paths, memory: Memory) -> None:
        self._paths, self._memory = paths, memory
        self._reader, self._open, self._stopped = DocumentReader(), ExitStack(), threading.Event()
        self._left_out: dict[str, list[str]] = {}
        self.progress: Message | None = None

    def stop(self) -> None:
        self._stopped.set()
        self._reader.interrupt()

    def _go_on(self) -> None:
        if self._stopped.is_set():
            raise CrucibleError("error.reading_stopped")

    @cached_property
    def _index(self) -> Index:
        return self._open.enter_context(opened(self._paths.cache))

    def attach(self, sources: Iterable[Path | str], beside: Iterable[ContextFile] = ()) -> Gathered:
        """Files that the seats have `beside` these leave less room for whole ones."""
        room = limits.WHOLE_TOKENS - sum(estimate_tokens(file.text or "") for file in beside)
        entries, read, unread = self._entries(sources), list[tuple[_Entry, _Known]](), []
        with self._open, closing(self._reader):
            for number, entry in enumerate(entries, 1):
                self.progress = Message.of(
                    "evidence.reading", file=entry.name, number=number, total=len(entries)
                )
                if not isinstance(known := self._remembered(entry), CrucibleError):
                    read.append((entry, known))
                elif entry.named:
                    raise known
                else:
                    unread.append((entry.name, known.message))
            files = [*self._whole_or_searched(read, room)]
        remarks = [
            Message.of(f"evidence.left_out_{reason}", files=some_of(names))
            for reason, names in self._left_out.items()
        ]
        remarks += [why for _, why in unread[: limits.NAMES_SHOWN]]
        if unread:
            remarks.append(Message.of("evidence.unread", files=some_of([n for n, _ in unread])))
        if blank := [f"{entry.name} ({place})" for entry, known in read for place in known.blank]:
            remarks.append(Message.of("evidence.blank", places=some_of(blank)))
        return Gathered(files, remarks)

    def searched_if_long(self, file: ContextFile) -> ContextFile:
        """For text that has been read already, such as a conversation."""
        text = file.text or ""
        if estimate_tokens(text) <= limits.WHOLE_TOKENS:
            return file
        with self._open:
            digest = self._indexed_text(text, "")
        return replace(file, text=None, digest=digest, about=_about([Piece(FIRST_LINE, text)]))

    def _entries(self, sources: Iterable[Path | str]) -> list[_Entry]:
        """Each file once, however many ways lead to it."""
        found: dict[str, _Entry] = {}
        for entry in (entry for source in sources for entry in self._expanded(source)):
            self._go_on()
            where = entry.source
            key = where if isinstance(where, str) else os.path.realpath(where)
            if entry.named or key not in found:
                found[key] = entry
            if len(found) > limits.ATTACHED_FILES:
                raise CrucibleError("error.too_many_files", limit=f"{limits.ATTACHED_FILES:,}")
        return [*found.values()]

    def _expanded(self, source: Path | str) -> Iterator[_Entry]:
        if ADDRESS.match(str(source)):
            yield _Entry(_name(public_name(str(source))), str(source))
            return
        path, pattern = self._paths.locate(source), os.path.expanduser(source)
        matches = [] if os.path.lexists(path) else glob.glob(pattern, root_dir=self._paths.cwd)
        for match in [*map(self._paths.locate, sorted(matches))] or [path]:
            if os.path.isdir(match):
                yield from self._in_folder(match)
            else:
                yield _Entry(_name(match.name), match)

    def _in_folder(self, folder: Path) -> Iterator[_Entry]:
        top, empty = Path(os.path.abspath(folder)).name, True
        for path, reason in walk(folder):
            name = _name(f"{top}/{path.relative_to(folder).as_posix()}")
            if reason:
                self._left_out.setdefault(reason, []).append(name)
            else:
                empty = False
                yield _Entry(name, path, named=False)
        if empty:
            raise CrucibleError("error.empty_folder", file=str(folder))

    def _remembered(self, entry: _Entry) -> _Known | CrucibleError:
        """Home plans again at every choice, and an address or a pipe is read only once."""
        key: object = entry.source
        if isinstance(entry.source, Path) and os.path.isfile(entry.source):
            status = entry.source.stat()
            key = entry.source, entry.named, status.st_size, status.st_ctime_ns, status.st_mtime_ns
        if key in self._memory:
            return self._memory[key]
        try:
            self._go_on()
            self._memory[key] = self._read(entry)
        except CrucibleError as error:
            self._go_on()
            if entry.named or error.message.key in ("error.index", "error.write"):
                raise
            self._memory[key] = error
        return self._memory[key]

    def _read(self, entry: _Entry) -> _Known:
        if isinstance(entry.source, str):
            with TemporaryDirectory() as folder:
                return self._indexed(download(entry.source, Path(folder), self._go_on), entry.name)
        if not entry.named or entry.source.suffix.lower() in READERS:
            return self._indexed(entry.source, entry.name)
        # A short note needs no cache, and a pipe can't be read again to be hashed.
        pieces = self._reader.read(entry.source, str(entry.source))
        data, tokens = pieces[0].text.encode(), estimate_tokens(pieces[0].text)
        known = _Known(
            tokens, len(data), "", ContextFile("", text=pieces[0].text), [], _about(pieces)
        )
        if tokens <= limits.WHOLE_TOKENS:
            return known
        return replace(known, whole=None, digest=self._indexed_text(pieces[0].text, entry.name))

    def _indexed(self, path: Path, name: str) -> _Known:
        with explained("error.read", path), path.open("rb") as file:
            if (size := os.fstat(file.fileno()).st_size) > limits.ATTACHED_BYTES:
                raise limits.too_big(name, limits.ATTACHED_BYTES)
            digest = hashlib.file_digest(file, "sha256").hexdigest() + path.suffix.lower()
        summary = self._index.summary(digest) or self._add(digest, self._reader.read(path, name))
        return _Known(summary.tokens, size, digest, blank=summary.blank, about=summary.about)

    def _indexed_text(self, text: str, name: str) -> str:
        digest = hashlib.sha256(text.encode()).hexdigest() + Path(name).suffix.lower()
        if not self._index.summary(digest):
            self._add(digest, [Piece(FIRST_LINE, text)])
        return digest

    def _add(self, digest: str, pieces: list[Piece]) -> Summary:
        filled = [piece for piece in pieces if piece.text.strip()]
        tokens = sum(estimate_tokens(piece.text) for piece in filled)
        blank = {p.place for p in pieces if not p.place.line} - {p.place for p in filled}
        summary = Summary(
            tokens,
            joined(filled) if tokens <= limits.WHOLE_TOKENS else None,
            [*dict.fromkeys(str(piece.place) for piece in pieces if piece.place in blank)],
            _about(filled),
        )
        if filled and digest.endswith((".csv", ".tsv")):
            filled = with_first_line_as_header(filled[0])
        self._index.add(digest, summary, self._until_stopped(passages(filled)))
        return summary

    def _until_stopped(self, cut: Iterable[ContextFile]) -> Iterator[ContextFile]:
        for passage in cut:
            self._go_on()
            yield passage

    def _whole_or_searched(
        self, read: list[tuple[_Entry, _Known]], room: int
    ) -> Iterator[ContextFile]:
        """If not all fit, those that were named outright go whole for as long as they do."""
        all_fit = sum(known.tokens for _, known in read) <= room
        for entry, known in read:
            path = clean(str(entry.source)) if isinstance(entry.source, Path) else ""
            file = ContextFile(entry.name, path, size=known.size)
            if all_fit or (entry.named and known.tokens <= room):
                room -= known.tokens
                whole = known.whole or self._cached(known, entry)
                yield replace(file, text=whole.text, places=whole.places)
            else:
                text = (known.whole and known.whole.text) or ""
                digest = known.digest or self._indexed_text(text, entry.name)
                yield replace(file, digest=digest, about=known.about)

    def _cached(self, known: _Known, entry: _Entry) -> ContextFile:
        summary = self._index.summary(known.digest)
        if not (summary and summary.whole):
            self._memory.clear()
            raise CrucibleError("error.cache_cleared", file=entry.name)
        return summary.whole


def _about(pieces: list[Piece]) -> str:
    if not pieces:
        return "empty"
    last, start = joined(pieces[-1:]), " ".join(piece.text[:400] for piece in pieces[:5])
    end = last.place_at(len((last.text or "").rstrip()))
    return f"ends at {end}; starts: {one_line(start, _OPENING_CHARACTERS)}"


def _name(text: str) -> str:
    return one_line(clean(text))
