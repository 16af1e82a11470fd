"""A clean home, and the real program on a pseudo-terminal, for the benchmarks."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import sys
import tempfile
import termios
import time
from contextlib import chdir, contextmanager
from pathlib import Path
from statistics import median, quantiles
from unittest import mock

from tests.support.bench import Bench

CRUCIBLE = [sys.executable, "-m", "crucible_tui"]
_ESCAPE = re.compile(rb"\x1b\[[0-?]*[ -/]*[@-~]")
_KEPT = ("HF_HUB_", "SSL_CERT_", "REQUESTS_CA")


@contextmanager
def clean_bench(first=0.0, stream=0.0):
    given = {name: value for name, value in os.environ.items() if name.startswith(_KEPT)}
    given.setdefault("HF_HUB_CACHE", str(Path.home() / ".cache/huggingface/hub"))
    with tempfile.TemporaryDirectory() as home:
        given |= {"HOME": home, "CRUCIBLE_HOME": f"{home}/crucible", "CRUCIBLE_NO_DISCOVERY": "1"}
        given |= {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "TERM": "xterm-256color"}
        with mock.patch.dict(os.environ, given, clear=True), chdir(home), Bench() as bench:
            bench.provider.first, bench.provider.stream = first, stream
            yield bench


def run(*arguments):
    """The seconds that a command takes."""
    began = time.perf_counter()
    subprocess.run([*CRUCIBLE, *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - began


def medians(runs, *measures):
    """They take turns, so that a busy moment does not fall on one alone. The first is a warm-up."""
    rows = [[measure() for measure in measures] for _ in range(runs + 1)]
    return [median(column) for column in zip(*rows[1:], strict=True)]


def p95(values):
    return quantiles(values, n=20, method="inclusive")[-1]


class Screen:
    """Reads what a program draws as it comes, with no emulator in the way of the clock."""

    def __init__(self, *arguments, program=CRUCIBLE, size=(160, 48), **options):
        self._fd, inner = pty.openpty()
        fcntl.ioctl(inner, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
        self._since, self._drawn = time.perf_counter(), b""
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), inner)
        self._process = subprocess.Popen([*program, *map(str, arguments)], **streams, **options)
        os.close(inner)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        os.close(self._fd)

    def _read(self, seconds):
        if select.select([self._fd], [], [], seconds)[0]:
            self._drawn = self._drawn[-20_000:] + os.read(self._fd, 1 << 16)

    def shows(self, pattern, seconds=120):
        """The seconds from the launch, or the last keys, until the pattern was drawn."""
        while not re.search(pattern.encode(), _ESCAPE.sub(b"", self._drawn)):
            assert time.perf_counter() < self._since + seconds, _ESCAPE.sub(b"", self._drawn)
            self._read(0.1)
        return time.perf_counter() - self._since

    def type(self, keys):
        self._since, self._drawn = time.perf_counter(), b""
        os.write(self._fd, keys.encode())
        return self

    def wait(self, seconds):
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            self._read(left)

    @property
    def cpu_seconds(self):
        fields = Path(f"/proc/{self._process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    @property
    def peak_megabytes(self):
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024


def full_length_speeches(bench, words=150):
    """The provider's own speeches are a fifth as long as a model's."""
    speech = bench.provider._author._speech
    more = " ".join(["Owning billing moves the cost from a fee to a payroll."] * (words // 11 - 3))
    bench.provider._author._speech = lambda *turn: f"{more}\n\n{speech(*turn)}"


def arguing(rounds):
    """Options for a debate that goes through its rounds without waiting for the user."""
    return [f"--argue=Point {number}." for number in range(1, rounds)] + [f"--rounds={rounds}"]
