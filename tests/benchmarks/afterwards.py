"""Replay and the library, as sessions and their number grow."""

import shutil
from functools import partial
from statistics import mean, median

from tests.benchmarks.rig import Screen, clean_bench, full_length_speeches, medians, p95, run
from tests.support.bench import QUESTION


def _short_and_long(bench):
    full_length_speeches(bench)
    bench.script("rebuttal/.*/alternative", text="[SHIFTED]\nSo it never converges.")
    for rounds in (2, 200):
        run("debate", QUESTION, "--extended", "--rounds", rounds)


def replay():
    def opening(log):
        with Screen("replay", log) as screen:
            return screen.shows("Owning billing")

    with clean_bench() as bench:
        _short_and_long(bench)
        short, long = medians(7, *(partial(opening, log) for log in bench.logs))
        delays = []
        with Screen("replay", bench.logs[1]) as screen:
            screen.shows("Owning billing")
            screen.type("G").shows("Replay 1001/")
            for position in range(1000, 900, -1):
                screen.wait(0.1)
                delays.append(screen.type("h").shows(f"Replay {position}/") * 1000)
    title = "Opening 200 rounds of five speakers, against two rounds"
    yield title, long / short, "×", 2, f"{long:.2f} s"
    yield "A replay step in it, 95th percentile", p95(delays), " ms", 50, ""


def transcript():
    def paging(log, pages):
        with Screen("replay", log) as screen:
            screen.shows("Owning billing")
            opened, delays = screen.type("t").shows("Transcript · Round 1"), []
            for _ in range(pages):
                screen.wait(0.15)
                delays.append(screen.type("\x1b[6~").shows("Owning billing") * 1000)
            return opened, mean(delays)

    def both(short, long):
        """Two rounds fill three pages, and one that was read before is quicker. So it restarts."""
        starts = [paging(short, 3) for _ in range(10)]
        return *map(mean, zip(*starts, strict=True)), *paging(long, 60)

    with clean_bench() as bench:
        _short_and_long(bench)
        runs = [both(*bench.logs) for _ in range(3)]
    open_short, short, open_long, long = map(median, zip(*runs, strict=True))
    title = "A page down in a transcript of 200 rounds, against two rounds"
    yield title, long / short, "×", 1, f"{long:.0f} ms"
    yield "Opening it", open_long / open_short, "×", 2, f"{open_long * 1000:.0f} ms"


def library():
    def listing():
        with Screen() as screen:
            screen.shows("CONDITIONAL")
            screen.wait(0.5)
            return screen.type("\x0c").shows("(?s)Search questions.*pays back")

    with clean_bench() as bench:
        run("debate", QUESTION)
        session, shown, printed = bench.logs[0].parent, {}, {}
        for first, count in ((1, 50), (50, 5000)):
            for number in range(first, count):
                shutil.copytree(session, session.with_name(f"20260101-000000-{number:06}"))
            indexing = run("sessions")
            shown[count], printed[count] = medians(5, listing, partial(run, "sessions"))
    title = "{} of 5,000 sessions, against 50"
    detail = f"{shown[5000] * 1000:.0f} ms; {indexing:.1f} s once if copied in"
    yield title.format("The library"), shown[5000] / shown[50], "×", 2, detail
    whole = f"{printed[5000]:.2f} s"
    yield title.format("Printing all"), printed[5000] / printed[50], "×", 2, whole
