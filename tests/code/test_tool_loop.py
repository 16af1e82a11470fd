import json

import pytest

from crucible_tui.core.messages import Halt, Message
from crucible_tui.engine.tool_protocol import calls_in, small_offer
from tests.support.formats import AFTER, edit, script_work

WORK = "loop/work/1/executor"


def call(tool, **arguments):
    return json.dumps({"tool": tool} | arguments)


def steps(bench, *replies):
    script_work(bench, "/work/")
    for reply in reversed([*replies, edit()]):
        bench.script("/work/", text=reply, times=1)


@pytest.mark.parametrize(
    "reply",
    [
        'I will read it.\n```json\n{"tool": "read", "path": "a"}\n```',
        '{"start": 0, "path": "a", "tool": "read"}',
        '{"tool": "read", "args": {"path": "a"}}',
        '<tool_call>{"name": "read", "arguments": {"path": "a"}}</tool_call>',
    ],
)
def test_a_call_is_read_however_it_is_dressed(reply):
    assert [(made["tool"], made["path"]) for made in calls_in(reply)] == [("read", "a")]


def test_a_broken_call_is_told_apart_from_prose_that_shows_json():
    assert calls_in('{"tool": "write", "path": "a", "text": "cut of') is None
    assert calls_in('Add {"path": ...} and {"name": "shop"} to the settings.') == []


def test_a_small_model_is_shown_no_example_to_copy_and_chooses_among_real_paths():
    how, schema = small_offer({"read": [], "write": ["cart.py"]}, may_end=False)
    [option] = schema["anyOf"]
    assert "{" not in how and option["properties"]["path"] == {"enum": ["cart.py"]}


def test_no_path_leads_out_of_the_worktree(scene, bench, tmp_path):
    (tmp_path / "outside").mkdir()
    (secret := tmp_path / "outside/private").write_text("the secret")
    (scene.repo.path / "link").symlink_to(secret.parent)
    paths = ["../escaped", "link/private", str(secret)]
    steps(bench, *(edit("x", path) for path in paths), *(call("read", path=p) for p in paths[1:]))
    assert scene.run("loop").status == 0
    assert bench.prompt(WORK).count("is outside the worktree") == 5
    assert "the secret" not in bench.prompt(WORK) and secret.read_text() == "the secret"
    assert scene.worktrees == []


@pytest.mark.parametrize("allowed", [False, True])
def test_a_command_runs_only_with_leave(allowed, scene, bench):
    steps(bench, call("run", command="echo made > made.txt"))
    result = scene.run("loop", *["--allow-commands"] * allowed)
    assert ("made.txt" in result.data["diff"]) is allowed
    assert ("Allowed for" if allowed else "Not allowed for") in result.err


def test_the_user_is_shown_all_of_a_command_and_one_yes_is_for_one_command(scene, bench):
    steps(bench, call("run", command="touch a\x1b[2K\ntouch b"), call("run", command="touch c"))
    shown = []

    def answer(form):
        shown.append(form.remarks[1].values["text"])
        return form.answer("no" if shown[1:] else "yes")

    files = scene.attend(answer, "loop").patch_of(WORK).files
    assert shown == [r"execute: touch a\x1b[2K\ntouch b", "execute: touch c"]
    assert "b" in files and "c" not in files


def test_a_mistake_is_explained_to_the_model_which_goes_on(scene, bench):
    steps(bench, '{"tool": "write", "pa', call("delete"), call("write", path="a", text=1))
    assert scene.run("loop").status == 0
    told = ("not valid JSON", "The tools are", "needs a string for: text")
    assert all(words in bench.prompt(WORK) for words in told)


@pytest.mark.parametrize(("limit", "calls"), [(["--max-steps", "3"], 3), (["--max-cost", "1"], 1)])
def test_at_a_limit_the_work_so_far_is_judged(limit, calls, scene, bench):
    scene.configure(lab="input_usd_per_million = 10000\noutput_usd_per_million = 0")
    bench.script("/work/", text=edit())
    result = scene.run("loop", "--max-cost", "1000", *limit)
    assert bench.asked.count(WORK) == calls and result.turn(WORK)["status"] == "truncated"
    assert result.data["stop"] == "pass" and "tool loop's limit" in result.err


def test_a_turn_that_fails_halfway_goes_on_from_its_last_step(scene, bench):
    bench.script("/work/", fault="401", times=1)
    bench.script("/work/", text=edit(), times=1)
    assert scene.run("loop").status == 1 and "price + tax" in scene.patches
    assert bench.run("resume", "--json").data["verified"] is True
    assert bench.asked.count(WORK) == 3


def test_an_edit_is_not_made_twice_when_a_later_call_of_its_step_is_interrupted(scene, bench):
    def leave(form):
        raise Halt(Message.of("halt.unanswered"))

    grow = call("replace", path="cart.py", old="return price", new="return price + tax")
    script_work(bench, "/work/", grow, call("run", command="true"))
    assert scene.attend(leave, "loop").status == "incomplete"
    assert bench.run("resume", "--apply").status == 0 and scene.repo.read("cart.py") == AFTER
