"""What must hold after any fault, and which cases of a matrix are run."""

import itertools
import json
import os
import random
import threading

import pytest

from tests.support.formats import BEFORE, CODE_MOVES
from tests.workspace.repos import git

FORMATS = ("debate", "council", "review", "panel", *CODE_MOVES)
# Read at import, since each test's environment is emptied.
WHOLE = bool(os.environ.get("CRUCIBLE_ALL_FAULTS"))

# One speaker's turn, a whole round, and the ruling. Each comes as late as it can, so that there
# is finished work to lose.
TURNS = {
    "debate": ("rebuttal/2/critic", "rebuttal/2/", "verdict/"),
    "council": ("opening/1/operator", "duel/2/", "verdict/"),
    "review": ("rebuttal/2/contrarian", "rebuttal/2/", "verdict/"),
    "panel": ("critique/2/p1", "critique/2/", "verdict/"),
    "loop": ("work/1/executor", "work/1/", "verdict/"),
    "forge": ("work/1/p1", "critique/2/", "verdict/"),
    "race": ("work/1/p1", "work/1/", "verdict/"),
    "relay": ("work/1/architect", "work/1/implement", "verdict/"),
}


def matrix(*axes, seed):
    """Every combination, or else as few as show every value of every axis."""
    if WHOLE:
        return list(itertools.product(*axes))
    dice = random.Random(seed)
    mixed = [itertools.cycle(dice.sample(axis, len(axis))) for axis in axes]
    return list(itertools.islice(zip(*mixed, strict=False), max(map(len, axes))))


def formats(*usual):
    """Run a test on these formats, or on all of them when the whole matrix is asked for."""
    return pytest.mark.parametrize("name", FORMATS if WHOLE else usual)


def finished_turns(log):
    """The text of each turn that a log holds whole, by id."""
    events = map(json.loads, log.read_bytes().split(b"\n")[:-1])
    turns = (event["turn"] for event in events if event["event"] == "spoke")
    return {turn["id"]: turn.get("text") for turn in turns if turn.get("status") != "failed"}


def check_resumes(bench, name, log=None):
    """The session finishes, keeps what it had without paying again, and leaves nothing behind."""
    log = log or bench.logs[-1]
    kept, already = finished_turns(log), len(bench.asked)
    result = bench.run("resume", log, "--json")
    assert (result.status, result.data["status"]) == (0, "finished"), result.err
    assert result.data["ruling"]
    assert not kept.keys() & set(bench.asked[already:])
    resumed = bench.home / "sessions" / result.data["id"] / "session.jsonl"
    assert kept.items() <= finished_turns(resumed).items()
    if name in CODE_MOVES:
        assert "price + tax" in result.data["diff"]
        check_checkout_is_untouched()
        assert not list(bench.home.glob("worktrees/**/cart.py"))
    return result


def check_checkout_is_untouched():
    assert git(".", "status", "--porcelain") == ""
    assert git(".", "show", "HEAD:cart.py") == BEFORE


def when_asked(bench, turn, act):
    """Do something when the turn's first request has arrived, and before it is answered."""
    admit, first = bench.provider.admit, threading.Lock()

    def admitting(request):
        answer = admit(request)
        if turn in request.turn and first.acquire(blocking=False):
            act()
        return answer

    bench.provider.admit = admitting
