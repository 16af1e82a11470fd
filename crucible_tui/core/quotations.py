"""Checks, in code, that a quotation was really said or written."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

from msgspec import Struct

from crucible_tui.core.answers import users_own_words
from crucible_tui.core.records import USER, ContextFile, Quote
from crucible_tui.core.sentences import Span, sentences_around
from crucible_tui.core.speech import LABEL_TAG, blockquotes, own_words, read_speech
from crucible_tui.core.text import clean, fold, one_line

FEWEST_WORDS = 3
# With enough ellipses, any sentence can be picked out of a long speech word by word.
_MOST_FRAGMENTS = 8
_SPARE_TRIES = 20
_TOKEN = re.compile(
    r"(?:(?<![\w%)])[-−+])?(?:(?<![\w.])\.)?\d+(?:[.,:/]\d+)*"
    r"|[^\W\d_]+(?:['’ʼ][^\W\d_]+)*|[$€£¥₩₹₽¢%％‰°℃℉]"
    # Operators count as words. Emphasis and a table's pipes do not.
    r"|[!<>=]=+|&&|\|\||[<>=≤≥≠≈±×÷+^/→←¬]|~(?= ?[\d$])|(?<=\s)\*(?=\s)|!(?=[\w(])"
)
_LINE_MARKER = re.compile(r"^ *(?:\d{1,3}[.)] |[*+] |(?:> ?)+)", re.MULTILINE)
_ELLIPSIS = re.compile(r"[\[(]?(?:…+|⋯+|\.{3,}|\. \. \.)[\])]?")
_UNSPACED_SCRIPT = re.compile("[가-힣\u3040-\u30ff\u4e00-\u9fff]")
_NEGATION = re.compile(
    r"not|no|never|none|nor|neither|nobody|nothing|nowhere|cannot|without|hardly|scarcely|barely"
    r"|rarely|seldom|unlikely|unable|impossible"
    r"|(?:do|does|did|is|are|was|were|has|have|had|ca|could|would|should|wo|must|need|ai)nt"
    r"|안|못|.*(?:않|없|아니|아닌|아닙|아님|못하|못한|못합|못해|못했|못할|안되|안된|안됩|안돼|불가능).*"
)
_PARTICLE = re.compile("[은는이가을를의에도와과로]|으로|에서|에는|입니다|이다")
_NAME_BEFORE = re.compile(r"(?P<name>[^:：\"“]{1,50})(?:[:：]\**|(?=[\"“]))\s*(?P<words>.+)")
_NAME_AFTER = re.compile(r"(?P<words>.+)(?:[—–(]| --? )\s*(?P<name>[^—–(]{1,50})")
_QUOTATION_MARKS = "\"“”'‘’「」『』«»* "


class Source(Struct, frozen=True):
    """Something that can be quoted, as a seat was shown it: a turn, or a context file.

    A turn has its `id`, its `seat`, and the `names` that its speaker may be called. A `file` has
    its name as its `id`.
    """

    id: str
    seat: str
    text: str
    names: tuple[str, ...] = ()
    file: ContextFile | None = None


class _Words:
    """Text reduced to its words, with the way back to where each one stands."""

    def __init__(self, text: str) -> None:
        for noise in (LABEL_TAG, _LINE_MARKER):
            text = noise.sub(lambda match: " " * len(match.group()), text)
        self.text = text
        self.spans: list[Span] = []
        self.tokens: list[str] = []
        self.starts: list[int] = []
        parts: list[str] = []
        length = 0
        for match in _TOKEN.finditer(text):
            token = re.sub("['’ʼ]", "", fold(match.group())).replace("−", "-")
            if not token:
                continue
            # Korean spacing varies from writer to writer, but "not able" is never "notable".
            gap = " " if parts and not _UNSPACED_SCRIPT.search(parts[-1][-1] + token[0]) else ""
            self.starts.append(length + len(gap))
            parts.append(gap + token)
            length += len(parts[-1])
            self.tokens.append(token)
            self.spans.append(match.span())
        self.key = "".join(parts)

    def occurrences(self, key: str) -> Iterator[tuple[int, int]]:
        """The first and last token of each place that holds `key` whole."""
        position = -1
        # Only a text that repeats itself can hold a long key more often than it has room for.
        for _ in range(len(self.key) // len(key) + _SPARE_TRIES):
            if (position := self.key.find(key, position + 1)) < 0:
                return
            first = bisect_left(self.starts, position)
            last = bisect_left(self.starts, position + len(key)) - 1
            if first > last or self.starts[first] != position or self._joined(first - 1):
                continue
            left_over = self.tokens[last][position + len(key) - self.starts[last] :]
            if _PARTICLE.fullmatch(left_over) if left_over else not self._joined(last):
                yield first, last

    def _joined(self, index: int) -> bool:
        """Whether a token and the next form one figure, as in 41k or 60%."""
        if not 0 <= index < len(self.spans) - 1 or self._between(index):
            return False
        return self.tokens[index] not in "$€£¥₩" and not _PARTICLE.fullmatch(self.tokens[index + 1])

    def _between(self, index: int) -> str:
        return self.text[self.spans[index][1] : self.spans[index + 1][0]]

    @cached_property
    def _negations(self) -> list[int]:
        return [index for index, token in enumerate(self.tokens) if _NEGATION.fullmatch(token)]

    def negated(self, first: int, last: int) -> bool:
        return bisect_left(self._negations, first) < bisect_left(self._negations, last + 1)

    def clips_negation(self, first: int, last: int) -> bool:
        """Whether the words just outside reverse these: before in English, after in Korean."""
        before = first > 0 and not self._between(first - 1).strip(" *_")
        after = (
            last + 1 < len(self.tokens)
            and not self._between(last).strip(" *_")
            and bool(_UNSPACED_SCRIPT.match(self.tokens[last + 1]))
        )
        return (
            before and self.tokens[first - 1].isascii() and self.negated(first - 1, first - 1)
        ) or (after and self.negated(last + 1, last + 1))


_words_of = lru_cache(maxsize=256)(_Words)


def locate(quote: str, text: str) -> list[Span]:
    """Where each fragment of `quote` stands in `text`; nothing if it was not said."""
    quote = clean(quote)
    spoken = _ELLIPSIS.sub(" ", LABEL_TAG.sub(" ", quote)).split()
    if sum(bool(_TOKEN.search(word)) for word in spoken) < FEWEST_WORDS:
        return []
    words = _words_of(text)
    fragments = [key for part in _ELLIPSIS.split(quote) if (key := _Words(part).key)]
    if not 0 < len(fragments) <= _MOST_FRAGMENTS:
        return []
    # A later opening never needs an earlier place for another fragment, so each is read once.
    found = [words.occurrences(fragment) for fragment in fragments]
    places = [(-1, -1)] * len(fragments)
    for opening in found[0]:
        places[0] = opening
        for index in range(1, len(places)):
            while places[index][0] <= places[index - 1][1]:
                if (place := next(found[index], None)) is None:
                    return []
                places[index] = place
        hidden = any(words.negated(a[1] + 1, b[0] - 1) for a, b in pairwise(places))
        if not hidden and not words.clips_negation(places[0][0], places[-1][1]):
            return [(words.spans[first][0], words.spans[last][1]) for first, last in places]
    return []


@lru_cache(maxsize=256)
def quotable_text(text: str, seat: str) -> str:
    """What can be quoted from a turn, at the same offsets as the body that is shown."""
    return users_own_words(text) if seat == USER else own_words(read_speech(text).body)


def check_quote(text: str, sources: Sequence[Source], named: str = "") -> Quote:
    """Trace a quotation: to a file first, then to the speaker it names, then to the latest turn.

    Files come first so that a seat which repeats one is not credited with its words.
    """
    text, latest_first = one_line(clean(text)), sources[::-1]
    for words, name in _readings(text, sources):
        speaker = name or named
        for source in sorted(latest_first, key=lambda s: (not s.file, not _is_named(s, speaker))):
            if quote := _quoted_from(source, words):
                return quote
    return Quote(text)


def _quoted_from(source: Source, words: str) -> Quote | None:
    text = source.text if source.file else quotable_text(source.text, source.seat)
    if not locate(words, text):
        return None
    # A file may have been shown shortened. Its lines and sentences are those of the whole.
    text = (source.file.text or "") if source.file else text
    if not (spans := locate(words, text)):
        return None
    shown = LABEL_TAG.sub("", words).strip(_QUOTATION_MARKS)
    place = source.file.place_at(spans[0][0]) if source.file else None
    sentence = whole_sentence(shown, text)
    return Quote(shown, True, source.id, source.seat or None, place=place, sentence=sentence)


def whole_sentence(quote: str, text: str) -> str | None:
    """The sentence that a quotation comes from, unless the quotation is just that sentence.

    No list of negations is complete, so nothing here judges whether the rest of it matters.
    """
    if not (spans := locate(quote, text)):
        return None
    sentence = sentences_around(text, spans)
    return None if _as_worded(sentence) == _as_worded(quote) else sentence


def _as_worded(text: str) -> str:
    """Without dress. Inner capitals and marks stay, since "5 Mb?" is not "5 MB"."""
    bare = re.sub(r"[\s*_`]", "", text).replace("’", "'").rstrip(".。!")
    return bare[:1].lower() + bare[1:]


def _readings(text: str, sources: Sequence[Source]) -> Iterator[tuple[str, str]]:
    """The text as it is, then without what may be an attribution."""
    yield text, ""
    for pattern in (_NAME_BEFORE, _NAME_AFTER):
        if match := pattern.fullmatch(text):
            name = match["name"]
            known = len(name.split()) <= 7 and any(_is_named(source, name) for source in sources)
            if known or _could_be_a_name(name):
                yield match["words"], name


def _could_be_a_name(text: str) -> bool:
    tokens = _Words(text).tokens
    return (
        0 < len(tokens) <= 2
        and not text.strip("*_ ")[:1].islower()
        and all(token.isalpha() and not _NEGATION.fullmatch(token) for token in tokens)
    )


def _is_named(source: Source, text: str) -> bool:
    names, text = map(fold, (source.seat or source.id, *source.names)), fold(text)
    # A seat that is one letter is in nearly every word.
    return any(name in text if name[1:] else name == text.strip() for name in names)


def check_speech(body: str, sources: Sequence[Source]) -> list[Quote]:
    """Check each blockquote. Adjacent lines that only match apart are separate quotations."""
    quotes = []
    for block in blockquotes(body):
        whole = check_quote(" ".join(block.lines), sources)
        if not whole.verified and len(block.lines) > 1:
            parts = [check_quote(line, sources) for line in block.lines]
            if any(part.verified for part in parts):
                quotes += [part.at(block.line + n, 1) for n, part in enumerate(parts)]
                continue
        quotes.append(whole.at(block.line, len(block.lines)))
    return quotes
