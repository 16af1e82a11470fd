"""What a three-lane race costs on a 10,000-file repository, against the git that it needs.

    python -m tests.benchmarks.race

The agents and the judge are shell scripts that answer at once. Bare git gives each lane, all at
once as the race does, a worktree, an edit, its diff and a removal. Both run the same scripts, and
their time, measured alone, is taken off both. The figures are medians of alternating runs.
"""

import json
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

FILES, LANES, RUNS = 10_000, 3, 25
AGENT = 'cat >/dev/null; echo "# $CRUCIBLE_TURN" >> d0/f0.py; echo Done.'
SCORES = [{"criterion": number, "met": True} for number in (1, 2, 3)]
RANKING = {"ranking": [{"attempt": letter, "scores": SCORES} for letter in "ABC"]}
JUDGE = f"cat >/dev/null; echo '{json.dumps(RANKING)}'"


class Rig:
    def __init__(self, top: Path) -> None:
        self.top, self.repository = top, top / "repository"
        self.environment = {
            "HOME": str(top),
            "CRUCIBLE_HOME": str(top / "home"),
            "CRUCIBLE_NO_DISCOVERY": "1",
            "PATH": "/usr/bin:/bin",
            "LANG": "C.UTF-8",
        }
        for number in range(FILES):
            file = self.repository / f"d{number // 100}" / f"f{number % 100}.py"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("".join(f"value_{n} = {number * n}\n" for n in range(1, 60)))
        who = ("-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0")
        for arguments in ("init -q", "add -A", "commit -qm Start", "repack -adq"):
            self.run("git", *who, *arguments.split())
        self.run("git", "status")  # As anyone's is, the index is newer than the files.
        for folder in ("home", "alone/d0"):
            (top / folder).mkdir(parents=True)
        (top / "home/config.toml").write_text(
            "".join(
                f"[lanes.{name}]\ncommand = {json.dumps(['sh', '-c', script])}\n"
                for name, script in (("agent", AGENT), ("judge", JUDGE))
            )
        )

    def run(self, *argv: str | Path, folder: Path | None = None) -> bytes:
        where = {"cwd": folder or self.repository, "env": self.environment}
        return subprocess.run(argv, input=b"", capture_output=True, check=True, **where).stdout

    def race(self) -> None:
        lanes = ["--lane", "agent"] * LANES + ["--judge", "judge"]
        command = ["race", "Add a comment", *lanes, "--verify", "true", "--json"]
        assert json.loads(self.run(sys.executable, "-m", "crucible_tui", *command))["verified"]

    def bare_git(self) -> None:
        trees = [self.top / f"tree{lane}" for lane in range(LANES)]
        # Git can't register two worktrees at once, though it can fill them.
        for tree in trees:
            self.run("git", "worktree", "add", "-q", "--detach", "--no-checkout", tree)

        def attempt(tree: Path) -> None:
            self.run("git", "reset", "-q", "--hard", folder=tree)
            self.run("sh", "-c", AGENT, folder=tree)
            self.run("git", "add", "-A", folder=tree)
            assert self.run("git", "diff", "--cached", "--binary", folder=tree)

        with ThreadPoolExecutor(LANES) as pool:
            list(pool.map(attempt, trees))
            self.run("sh", "-c", JUDGE)
            list(pool.map(lambda tree: self.run("git", "worktree", "remove", "-f", tree), trees))

    def agents(self) -> None:
        for script in (AGENT, JUDGE):
            self.run("sh", "-c", script, folder=self.top / "alone")


def measure() -> dict[str, float]:
    with tempfile.TemporaryDirectory(prefix="crucible-race-") as top:
        rig = Rig(Path(top))
        seconds: dict[str, list[float]] = {"race": [], "bare_git": [], "agents": []}
        for _ in range(RUNS):
            for name, taken in seconds.items():
                began = time.perf_counter()
                getattr(rig, name)()
                taken.append(time.perf_counter() - began)
    race, git, agents = map(median, seconds.values())
    race, git = race - agents, git - agents
    return {"race_seconds": race, "bare_git_seconds": git, "ratio": race / git}


if __name__ == "__main__":
    print(json.dumps({name: round(value, 2) for name, value in measure().items()}))
