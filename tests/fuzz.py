"""Coverage-guided fuzzing of every parser that Crucible has of its own.

atheris is no dependency of the project, so it gets an environment of its own:

    python3.11 -m venv /tmp/fuzz && /tmp/fuzz/bin/pip install atheris
    PYTHONPATH=$(echo /tmp/fuzz/lib/*/site-packages) .venv/bin/python -m tests.fuzz [NAME ...]

A run goes on after a failure, and prints the first input that failed at each place. Keep what it
finds in tests/faults/test_parsers.py.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
import traceback
from pathlib import Path

SLOW_SECONDS = 2


def fuzz(name, seconds, folder):
    import atheris

    with atheris.instrument_imports(include=["crucible_tui"]):
        from tests.faults.parsers import PARSERS

    parser, seen = PARSERS[name], set()
    corpus = folder / "corpus"
    corpus.mkdir()
    for number, seed in enumerate(parser.seeds):
        (corpus / str(number)).write_bytes(seed)
    words = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in parser.words)
    (folder / "words").write_text("".join(f'"{word}"\n' for word in words))
    os.chdir(folder)

    def report(place, data):
        if place not in seen:
            seen.add(place)
            print(f"FOUND {name} {place}\n  {data!r}", flush=True)

    def one(data):
        begun = time.process_time()
        try:
            parser.check(data)
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            report(f"{type(error).__name__} at {frame.filename}:{frame.lineno}", data)
        if time.process_time() - begun > SLOW_SECONDS:
            report("is slow", data)

    options = [f"-max_total_time={seconds}", "-max_len=4096", "-timeout=30", "-dict=words"]
    atheris.Setup([sys.argv[0], *options, "corpus"], one)
    atheris.Fuzz()


def main():
    command = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    command.add_argument("names", nargs="*", help="default: every parser")
    command.add_argument("--seconds", type=int, default=30, help="for each parser")
    command.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    given = command.parse_args()
    if given.inside:
        return fuzz(given.names[0], given.seconds, given.inside)
    from tests.faults.parsers import PARSERS

    clean = True
    for name in given.names or PARSERS:
        # libFuzzer ends its process, so each parser gets one.
        with tempfile.TemporaryDirectory() as folder:
            argv = [sys.executable, "-m", "tests.fuzz", name, f"--seconds={given.seconds}"]
            run = subprocess.run(
                [*argv, "--inside", folder],
                env=os.environ | {"TMPDIR": folder},
                capture_output=True,
                text=True,
                errors="replace",
            )
        done = re.search(r"Done \d+ runs", run.stderr)
        print(f"{run.stdout}{name}: {done[0] if done else run.stderr[-3000:]}", flush=True)
        clean = clean and done and not run.stdout
    sys.exit(0 if clean else 1)


if __name__ == "__main__":
    main()
