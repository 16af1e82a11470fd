"""The decision log as a journal: what is due for review, and how often verdicts proved right."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Any

from msgspec import Struct

from crucible_tui.core.messages import CrucibleError, Message
from crucible_tui.core.strings import Strings
from crucible_tui.core.text import fold
from crucible_tui.service.decisions import headers, log_files
from crucible_tui.service.installation import Installation
from crucible_tui.storage.dates import readings
from crucible_tui.storage.decision_log import Decision, DecisionLog, fill_cells

SCORES = ("hit", "partial", "miss")
# In this order, since "partly right" and "not correct" both hold a word for a hit.
_SCORE_WORDS = {
    "partial": r"part|half|mixed|mostly|some|부분|일부|절반|반반|△|🔶|⚠|~$",
    "miss": r"miss|wrong|incorrect|inaccurate|false|not?\b|n$|x$|빗나|틀|실패|오답|부정확|불일치"
    r"|아니|안 ?맞|✗|✘|✕|❌|👎",
    "hit": r"hit|right|correct|accurate|true|yes|y$|ok?$|적중|맞|정확|성공|일치|예$"
    r"|○|⭕|✓|✔|✅|👍",
}
_EMPTY = re.compile(r"[\s\-–—?.…_]*|tbd|tba|n/?a|pending|not yet|미정|대기|아직")


def score_of(accuracy: str) -> str | None:
    """What an Accuracy cell says, or None if it is empty or can't be read."""
    text = fold(accuracy).strip(" .!*_\ufe0f")
    if _EMPTY.fullmatch(text):
        return None
    if percent := re.fullmatch(r"(\d{1,3}) ?%", text):
        return {100: "hit", 0: "miss"}.get(int(percent[1]), "partial")
    found = (name for name, words in _SCORE_WORDS.items() if re.match(words, text))
    return next(found, None)


class JournalRow(Struct, frozen=True):
    """`number` counts rows from 1, through every log, in the order in which they were written."""

    number: int
    file: Path
    decision: Decision
    verdict: str
    review_dates: tuple[date, ...]
    due: bool

    def __getitem__(self, field: str) -> str:
        return self.decision.fields.get(field, "")

    @property
    def score(self) -> str | None:
        return score_of(self["accuracy"])

    @property
    def missing_columns(self) -> list[str]:
        return [name for name in ("outcome", "accuracy") if name not in self.decision.fields]

    @property
    def remarks(self) -> list[Message]:
        written, found = self["review_date"], []
        if len(self.review_dates) > 1:
            dates = " / ".join(map(str, self.review_dates))
            found.append(
                Message.of("journal.ambiguous", row=self.number, text=written, dates=dates)
            )
        elif not self.review_dates and not _EMPTY.fullmatch(fold(written)):
            found.append(Message.of("journal.no_date", row=self.number, text=written))
        if self.score is None and not _EMPTY.fullmatch(fold(self["accuracy"])):
            found.append(Message.of("journal.no_score", row=self.number, text=self["accuracy"]))
        return found


def read_journal(
    installation: Installation, file: Path | None = None, today: date | None = None
) -> list[JournalRow]:
    """Due reviews first, then the latest. An ambiguous date is due from its earliest reading."""
    today = today or date.today()
    if file and not file.is_file():
        raise CrucibleError("error.no_log", file=str(file))
    words = {
        fold(word): key.partition(".")[2]
        for code in installation.locales.codes
        for key, word in installation.locales[code].table.items()
        if key.startswith("verdict.") and key.partition(".")[2].isupper()
    }
    entries: list[JournalRow] = []
    for path in [file] if file else {p.resolve(): p for p in log_files(installation)}.values():
        for decision in DecisionLog(path).decisions():
            cells = decision.fields
            dates = tuple(readings(cells.get("review_date", "")))
            unanswered = all(
                _EMPTY.fullmatch(fold(cells.get(n, ""))) for n in ("outcome", "accuracy")
            )
            verdict = words.get(fold(cells["verdict"]), cells["verdict"].upper())
            due = unanswered and bool(dates) and dates[0] <= today
            entries.append(JournalRow(len(entries) + 1, path, decision, verdict, dates, due))
    return sorted(entries, key=lambda entry: (not entry.due, -entry.number))


def hit_rates(entries: Iterable[JournalRow]) -> dict[str, Counter[str]]:
    rates: dict[str, Counter[str]] = {}
    for entry in entries:
        if entry.score:
            rates.setdefault(entry.verdict, Counter())[entry.score] += 1
    return dict(sorted(rates.items()))


def rate_in_words(counts: Counter[str], t: Strings) -> str:
    total = counts.total()
    words = t(
        "journal.rate", hits=counts["hit"], total=total, percent=round(100 * counts["hit"] / total)
    )
    return words + (
        f" · {t('journal.partly', count=counts['partial'])}" if counts["partial"] else ""
    )


def record_outcome(installation: Installation, entry: JournalRow, outcome: str, score: str) -> None:
    """Fill the row's two cells, adding their columns if the table has none."""
    values = {"outcome": outcome, "accuracy": installation.strings(f"score.{score}")}
    if score_of(values["accuracy"]) != score:  # A language whose words are not read back.
        values["accuracy"] = score
    fill_cells(
        entry.file, entry.decision, values, headers(installation, installation.strings.language)
    )


def journal_as_data(entries: list[JournalRow], t: Strings) -> dict[str, Any]:
    rows = [
        {"row": entry.number, "file": str(entry.file), **entry.decision.fields}
        | {"due": entry.due, "score": entry.score}
        | {"review_dates": [str(day) for day in entry.review_dates]}
        for entry in entries
    ]
    rates = {
        verdict: {name: counts[name] for name in SCORES} | {"total": counts.total()}
        for verdict, counts in hit_rates(entries).items()
    }
    notices = [t.render(remark) for entry in entries for remark in entry.remarks]
    return {"schema": 1, "decisions": rows, "hit_rate": rates, "notices": notices}
