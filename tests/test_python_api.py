"""The public Python API, used as docs/python.md says."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import pytest
from pydantic import BaseModel

import crucible_tui
from crucible_tui import Crucible, IncompleteError, InputError, OutputError
from tests.support import formats
from tests.support.bench import QUESTION
from tests.workspace.repos import Repo


@pytest.mark.parametrize("name", formats.NAMES)
def test_the_result_is_typed_and_is_exactly_the_json(bench, name):
    formats.two_families(bench)
    _, question, *flags = formats.prepare(bench, name)
    options = {"verify": formats.VERIFY} if "--verify" in flags else {}
    options |= {"lane": ["lab", "other"]} if "--lane" in flags else {}
    result = crucible_tui.run(name, question, **options)
    assert result.passed and isinstance(result.ruling, BaseModel)
    assert type(result.ruling).__name__ != "Ruling"
    assert result.model_dump(mode="json") == bench.run("replay", "--json").data
    assert json.loads(result.model_dump_json()) == result.model_dump(mode="json")


def test_it_loads_no_textual(bench):
    code = (
        "import sys, crucible_tui\n"
        "print(crucible_tui.run('debate', 'Ship?', mode='quick').ruling.verdict)\n"
        "print('textual' in sys.modules)"
    )
    said = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (said.stdout, said.stderr) == ("CONDITIONAL\nFalse\n", "")


async def test_a_plan_spends_nothing_and_its_home_and_folder_are_those_given(bench, tmp_path):
    home, folder = tmp_path / "other-home", tmp_path / "project"
    home.mkdir()
    folder.mkdir()
    (home / "config.toml").write_text(bench.lane("elsewhere"))
    (folder / "memo.md").write_text("Fees are high.")
    (folder / "values.md").write_text("Thrift.")
    Path("constraints.md").write_text("This is the process's folder, not the one given.")
    async with Crucible(home=home, cwd=folder) as crucible:
        plan = crucible.plan("council", "Should I emigrate?", quick=True, context="memo.md")
        assert (plan.calls, plan.context) == (6, ["values.md", "memo.md"])
        assert (bench.asked, list(home.glob("sessions/*"))) == ([], [])
        updates = []
        result = await crucible.run(plan, on_event=updates.append)
        crucible.export(result.id, out="page.html")
    assert {seat.lane for seat in result.seats} == {"elsewhere"}
    assert "<!DOCTYPE html>" in (folder / "page.html").read_text()
    assert (bench.logs, [path.name for path in home.glob("sessions/*")]) == ([], [result.id])
    assert [u.turn.id for u in updates if u.kind == "turn"][-1] == "council/verdict/1/chair"
    assert str(updates[-1]).startswith("✓ ") and updates[-1].session == result.id


async def test_ask_answers_the_formats_questions(bench):
    asked = []

    async def answer(question):
        asked.append(question)
        return question.answer("round", argument="Volume doubled.") if len(asked) == 1 else None

    async with Crucible() as crucible:
        result = await crucible.run(crucible.plan("debate", QUESTION), ask=answer)
        assert [turn.text for turn in result.turns if turn.seat == "user"] == ["Volume doubled."]
        assert (asked[0].name, asked[0].choices) == ("next_move", ("round", "verdict"))

        def correct(question):
            return question.answer(restated="Emigrate now?") if question.name == "intake" else None

        result = await crucible.run(crucible.plan("council", "Emigrate?"), ask=correct)
    assert result.intake["restated"] == "Emigrate now?"


async def test_two_run_at_once_and_a_cancelled_one_is_saved(bench):
    bench.script("debate/rebuttal/2/critic", fault="stall", times=1)
    updates = []
    async with Crucible() as crucible:
        plan = crucible.plan("debate", QUESTION, rounds=2)
        stalled = asyncio.create_task(crucible.run(plan, on_event=updates.append))
        other = await crucible.run(crucible.plan("council", "Emigrate?", mode="quick"))
        while sum(update.kind == "turn" for update in updates) < 5:
            await asyncio.sleep(0.01)
        assert other.status == "finished" and not stalled.done()
        stalled.cancel()
        with pytest.raises(asyncio.CancelledError):
            await stalled
        resumed = await crucible.resume(updates[-1].session)
        assert [t for t in set(bench.asked) if bench.asked.count(t) > 1] == [
            "debate/rebuttal/2/critic"
        ]
        fork = await crucible.fork(resumed.id, after=1, argue="We sell in 30 countries.")
        answered = await crucible.ask(fork.id, "Why?", to="critic")
    assert (resumed.status, fork.parent) == ("finished", resumed.id)
    assert answered.turns[-1].id == "debate/followup/1/critic"


@pytest.mark.parametrize(
    ("arguments", "options", "said"),
    [
        (("debat", "Ship?"), {}, "It has: debate, choose"),
        (("debate", ""), {}, "There is no question"),
        (("debate", "Ship?"), {"round": 2}, "Did you mean rounds?"),
        (("debate", "Ship?"), {"rounds": "two"}, "--rounds"),
        (("debate", "Ship?"), {"rounds": 0}, "at least 1"),
        (("debate", "Ship?"), {"mode": "slow", "extended": "very"}, "--mode.*--extended"),
        (("debate", "Ship?"), {"context": ["gone.md"]}, "gone.md"),
        (("debate", "Ship?"), {"lang": "xx"}, "no language xx"),
        (("debate", "Ship?"), {"budget": -1}, "--budget"),
        (("council", "Ship?"), {"mode": "pm", "quick": True}, "one mode"),
        (("council", "Ship?"), {"rounds": 2}, "no option rounds"),
        (("review", "-"), {}, "standard input"),
    ],
)
def test_bad_input_is_an_error_that_names_the_cause(bench, arguments, options, said):
    with pytest.raises(InputError, match=said):
        crucible_tui.run(*arguments, **options)
    assert (bench.asked, bench.logs) == ([], [])


def test_a_session_that_went_wrong_comes_with_its_error(bench):
    bench.script("verdict", fault="402", times=1)
    with pytest.raises(IncompleteError, match="crucible resume") as caught:
        crucible_tui.run("debate", QUESTION, mode="quick")
    assert (caught.value.result.status, len(caught.value.result.turns)) == ("incomplete", 3)
    bench.write("transcripts", "A file is in the folder's way.")
    with pytest.raises(OutputError, match="transcripts") as caught:
        crucible_tui.run("debate", QUESTION, mode="quick", transcript=True)
    assert caught.value.result.ruling.verdict == "CONDITIONAL"


def test_a_gate_says_whether_it_passed(bench):
    repo = Repo(Path.cwd(), {"a.py": "one\n"})
    empty = crucible_tui.run("review", fail_on="block")
    assert (empty.passed, empty.id, bench.asked) == (True, None, [])
    repo.write({"a.py": "two\n"})
    ruling = {"verdict": "BLOCK", "blocking": [], "tradeoffs": [], "rationale": "No."}
    bench.script("verdict", json=ruling)
    assert not crucible_tui.run("review", fail_on="block").passed


def test_planning_needs_the_lanes_to_have_been_found(bench):
    with pytest.raises(RuntimeError, match="async with"):
        Crucible().plan("debate", QUESTION)
