from pathlib import Path

import pytest

from crucible_tui.service.journal import score_of

LOG = """# Mine

| Date | Question | Verdict | Prediction | Review Date | Actual Outcome | Accuracy | Owner |
|---|---|---|---|---|---|---|---|
| 2020-01-05 | Hire? | RECOMMEND | p | 2020-03-05 | It went well | ✅ | me |
| 2020-01-06 | Move? | recommend | p | 5 March 2020 | No | wrong | me |
| 2020-01-07 | Sell? | REJECT | p | 03/04/2020 |  |  | me |
| 2020-01-08 | Wait? | REJECT | p | 2999년 1월 2일 | - | TBD | me |
| 2020-01-09 | Rest? | REJECT | p | some day |  |  | me |

Notes stay.
"""


@pytest.fixture
def log():
    (path := Path("decision-log.md")).write_text(LOG)
    return path


def test_due_reviews_come_first_and_doubtful_dates_are_named(bench, log):
    data = bench.run("journal", "--json").data
    assert [(row["question"], row["due"]) for row in data["decisions"][:2]] == [
        ("Sell?", True),
        ("Rest?", False),
    ]
    assert data["hit_rate"] == {"RECOMMEND": {"hit": 1, "partial": 0, "miss": 1, "total": 2}}
    result = bench.run("journal")
    assert "1 of 2 (50%)" in result.out
    assert "2020-03-04 / 2020-04-03" in result.err and "some day" in result.err
    assert len(bench.run("journal", "--due", "--json").data["decisions"]) == 1


def test_recording_changes_only_two_cells(bench, log):
    result = bench.run("journal", "--record", 3, "--outcome", "Sold | twice", "--accuracy", "hit")
    assert result.status == 0
    filled = r"| 03/04/2020 | Sold \| twice | Hit | me |"
    assert log.read_text() == LOG.replace("| 03/04/2020 |  |  | me |", filled)
    assert bench.run("journal", "--record", 9, "--outcome", "x", "--accuracy", "hit").status == 2


def test_columns_are_added_only_when_asked_for(bench, log):
    log.write_text(
        before := "| Date | Decision | Verdict |\n|---|---|---|\n| 2020-01-05 | Go? | KILL |\n"
    )
    record = ("journal", "--record", 1, "--outcome", "Went", "--accuracy", "miss")
    assert "--add-columns" in bench.run(*record).err
    assert log.read_text() == before
    assert bench.run(*record, "--add-columns", "--json").data["hit_rate"]["KILL"]["miss"] == 1


@pytest.mark.parametrize(
    ("cell", "score"),
    [
        *((cell, "hit") for cell in ("Correct", "적중", "✔️", "100%", "**yes**")),
        *((cell, "miss") for cell in ("incorrect", "not correct", "부정확", "안 맞음", "0 %")),
        *((cell, "partial") for cell in ("partly right", "절반", "60%")),
        *((cell, None) for cell in ("", "n/a", "not yet", "hmm")),
    ],
)
def test_an_accuracy_is_read_as_people_write_it(cell, score):
    assert score_of(cell) == score
