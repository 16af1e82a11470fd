"""Fork, follow-up, export, the list of sessions, and files that come from elsewhere."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support import formats
from tests.support.bench import QUESTION


def test_a_fork_pays_only_for_what_follows_and_is_compared(bench):
    parent = bench.debate("--argue", "first thought", "--argue", "second thought").data
    bench.provider.requests.clear()
    bench.script("verdict", json=parent["ruling"] | {"verdict": "REJECT"})
    result = bench.run("fork", parent["id"][:-1], "--after", "2", "--argue", "what if not")
    assert {turn.split("/")[2] for turn in bench.asked} == {"3"}
    prompt = bench.prompt("debate/rebuttal/3/critic")
    assert "what if not" in prompt and "first thought" in prompt and "second thought" not in prompt
    assert "CONDITIONAL" in result.out.partition("Compare")[2]
    assert "REJECT" in result.out.partition("Compare")[2]
    assert bench.run("replay", "--json").data["usage"]["calls"] == len(bench.asked)


def test_a_fork_can_change_a_lane_or_a_context_file(bench):
    formats.two_families(bench)
    parent = bench.debate("--rounds", "2").data
    Path("notes.md").write_text("The budget is frozen.")
    options = ("--after", "1", "--seat", "critic=other", "--context", "notes.md", "--json")
    fork = bench.run("fork", parent["id"], *options).data
    models = [r.model for r in bench.provider.requests if r.turn == "debate/rebuttal/2/critic"]
    assert models == ["stand-in", "other-model"]
    assert "The budget is frozen." in bench.prompt("debate/rebuttal/2/optimist")
    assert len(fork["turns"]) == len(parent["turns"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--after", "9"], "from 0 to 1"),
        (["--after", "0", "--argue", "x"], "blind"),
        (["--seat", "critc=lab"], "critic"),
    ],
)
def test_a_fork_that_makes_no_sense_spends_nothing(bench, options, cause):
    session = bench.debate("--mode", "quick").data["id"]
    result = bench.run("fork", session, *options)
    assert (result.status, len(bench.asked), len(bench.logs)) == (2, 4, 1)
    assert cause in result.err


def test_follow_ups_join_the_session_and_leave_its_verdict(bench):
    session = bench.debate("--mode", "quick").data
    bench.script("followup/1", text="Only the fees.")
    assert "Only the fees." in bench.run("ask", session["id"], "What matters?", "--to", "비판").out
    data = bench.run("ask", session["id"], "And then?", "--json").data
    assert bench.asked[-2:] == ["debate/followup/1/critic", "debate/followup/2/synthesizer"]
    assert "Only the fees." in bench.prompt(bench.asked[-1])
    assert (data["status"], data["ruling"]) == ("finished", session["ruling"])
    bench.script("followup", fault="401")
    assert bench.run("ask", session["id"], "Why?").status == 1
    assert bench.run("replay", "--json").data["status"] == "finished"


@pytest.mark.parametrize("kind", ["md", "html", "json", "session"])
def test_an_export_names_context_files_and_never_holds_them(bench, kind, tmp_path):
    Path("values.md").write_text("My salary is a secret.")
    bench.debate("--mode", "quick", "--log")
    text = bench.run("export", "--to", kind).out
    assert "values.md" in text
    assert "salary" not in text and str(tmp_path) not in text


def test_an_export_never_replaces_a_session(bench):
    bench.debate("--mode", "quick")
    before = bench.logs[0].read_bytes()
    assert bench.run("export", "--out", bench.logs[0]).status == 2
    assert bench.logs[0].read_bytes() == before


def test_sessions_are_searched_in_both_languages_and_deleted(bench):
    bench.script("opening/1/critic", text="수수료가 너무 비쌉니다. [SUPPORT 5]", times=1)
    korean = bench.debate("--mode", "quick", question="결제를 직접 할까?").data["id"]
    english = bench.run("council", "--quick", "Move to Lisbon?", "--json").data["id"]

    def found(*words):
        return [entry["id"] for entry in bench.run("sessions", "--json", *words).data]

    assert found() == [english, korean]
    assert found("수수료") == found("--format", "debate") == [korean]
    assert found("LISBON", "proceed") == [english]
    assert found("100%") == found("'") == []
    assert "PROCEED" in bench.run("sessions").out
    assert bench.run("sessions", "--delete", korean).status == 0
    assert found() == [english]
    assert not any("수수료".encode() in f.read_bytes() for f in bench.home.rglob("*.sqlite"))


def test_the_list_follows_files_that_changed_behind_its_back(bench):
    bench.script("verdict", fault="401", times=1)
    bench.debate("--mode", "quick")
    assert bench.run("sessions", "--json").data[0]["status"] == "incomplete"
    bench.run("resume")
    assert bench.run("sessions", "--json").data[0]["verdict"] == "CONDITIONAL"
    next(bench.home.rglob("index.sqlite")).write_bytes(b"rubbish" * 500)
    bench.logs[0].write_text("rubbish\n")
    assert bench.run("sessions", "--json").data[0]["status"] == "damaged"


@pytest.mark.parametrize(
    ("harm", "message", "turns"),
    [
        (lambda lines: [*lines[:2], b"{oops\n", *lines[3:]], "damaged at line 3", 2),
        (lambda lines: [*lines[:3], lines[3][:50]], "cut off", 2),
        (lambda lines: [lines[0].replace(b'"version":2', b'"version":9'), *lines[1:]], "newer", 3),
    ],
)
def test_a_harmed_file_shows_what_can_be_read_and_is_never_rewritten(bench, harm, message, turns):
    bench.debate("--mode", "quick")
    file = Path("sent.jsonl")
    file.write_bytes(data := b"".join(harm(bench.logs[0].read_bytes().splitlines(keepends=True))))
    result = bench.run("replay", file, "--json")
    assert message in result.err and len(result.data["turns"]) == turns
    for command in (["resume", file], ["fork", file], ["ask", file, "Why?"], ["export", file]):
        assert bench.run(*command).status in (0, 2)
    assert file.read_bytes() == data


@pytest.mark.parametrize("command", ["resume", "fork"])
@pytest.mark.parametrize("lane", ["openai/gpt-4o", "embedded:someone/else", "theirs"])
@pytest.mark.parametrize("place", ["sent", "dropped among the sessions"])
def test_a_file_from_elsewhere_can_not_choose_a_lane(bench, monkeypatch, command, lane, place):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    bench.script("verdict", fault="401", times=1)
    bench.debate("--mode", "quick")
    began, *rest = bench.logs[0].read_text().splitlines()
    first = json.loads(began)
    for seat in first["seats"]:
        seat.update(lane=lane, model=lane)
    first["brief"].update(log=True)
    folder = Path("sent") if place == "sent" else bench.home / "sessions" / "99990101-000000-aaaaaa"
    shutil.copytree(bench.logs[0].parent, folder)
    (folder / "session.jsonl").write_text("\n".join([json.dumps(first), *rest, ""]))
    refused = bench.run(command, folder)
    assert refused.status == 2 and "not set up on this machine" in refused.err
    assert bench.run(command, folder, "--model", "lab").status == 0
    assert not list(bench.home.rglob("decision-log.md"))


def test_the_sample_needs_no_model_and_says_what_made_it(bench):
    bench.write("config.toml", "")
    result = bench.run("replay", "sample")
    assert (result.status, result.err) == (0, "")
    assert "granite-4.0-350m" in result.out and "Minority report" in result.out


def test_a_persona_theme_and_language_are_one_file_each(bench):
    bench.write("personas/cfo.toml", 'name = "Our CFO"\nbrief = "You guard the runway."')
    bench.write("themes/sea.toml", 'accent = "#00aacc"')
    bench.write("locales/de.toml", '[language]\nname = "Deutsch"\nfor_models = "German"')
    bench.configure(top='theme = "sea"')
    listed = [p for p in bench.run("personas", "--json").data if p["own"]]
    assert {p["id"] for p in listed} == {"cfo"}
    assert bench.run(QUESTION, "--persona", "our cfo", "--lang", "de").status == 0
    prompt = bench.prompt("debate/opening/1/cfo")
    assert "You guard the runway." in prompt and "German" in prompt
    bench.write("personas/cfo.toml", 'name = "Our CFO"\ntier = "huge"')
    result = bench.run("personas")
    assert result.status == 2 and "cfo.toml" in result.err and "tier" in result.err
