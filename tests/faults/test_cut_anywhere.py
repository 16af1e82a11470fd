"""A session that met random faults, cut at a random byte, resumes to a ruling."""

import random

import pytest

from tests.faults.outcomes import FORMATS, WHOLE, check_resumes
from tests.support.formats import prepare, two_families


@pytest.mark.parametrize("seed", range(10 if WHOLE else 1))
@pytest.mark.parametrize("name", FORMATS)
def test_a_troubled_session_cut_at_any_byte_resumes(bench, name, seed):
    two_families(bench)
    command, admit = prepare(bench, name), bench.provider.admit

    def troubled(request):
        # Seeded by the request, since those of a round arrive in any order.
        text, _ = admit(request)
        dice = random.Random(f"{seed} {request.turn} {bench.asked.count(request.turn)}")
        return text, dice.choice(["401", "500", "cut", "empty", *[None] * 12])

    bench.provider.admit = troubled
    assert bench.run(*command).status in (0, 1)
    bench.provider.admit = admit
    log, dice = bench.logs[0], random.Random(f"{seed} {name}")
    for _ in range(2):
        data = log.read_bytes()
        first_line = data.index(b"\n") + 1
        log.write_bytes(data[: first_line + int(dice.random() * (len(data) - first_line))])
        check_resumes(bench, name, log)
