"""Runs real programs where they can reach nothing but loopback, since some call their makers.

    done = run(["ollama", "--version"], home=tmp_path / "home", path=[prefix / "bin"])
    seen = run_scenario(debate_on, "codex", home=tmp_path / "home", path=[prefix / "bin"])

Each call has a loopback of its own, so a server and its client must be started by the same call.
That is what a scenario is for. Every process that is left ends with the call. Needs Linux, with
`unshare` and `ip`.
"""

import asyncio
import inspect
import json
import os
import shutil
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

_PROJECT = Path(__file__).parents[2]
_SYSTEM_PATH = ["/usr/bin", "/bin"]
_UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc"]
# The shell stays, as process 1, to collect orphans.
_WITH_LOOPBACK = '"$0" link set lo up && "$@"; exit $?'


def run(argv, *, home, path=(), env=None, cwd=None, timeout=600):
    """The finished process. It has only `env`, and the folders in `path` before the system's."""
    ip = shutil.which("ip", path=os.pathsep.join([*_SYSTEM_PATH, "/usr/sbin", "/sbin"]))
    assert ip, "`ip`, from iproute2, is not installed"
    Path(home).mkdir(parents=True, exist_ok=True)
    variables = {
        "HOME": home,
        "CRUCIBLE_HOME": Path(home) / "crucible",
        "CRUCIBLE_NO_DISCOVERY": "1",
        "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
        "PATH": os.pathsep.join(map(str, [*path, *_SYSTEM_PATH])),
        "LANG": "C.UTF-8",
    } | (env or {})
    return subprocess.run(
        [*_UNSHARE, "sh", "-c", _WITH_LOOPBACK, ip, *map(str, argv)],
        env={name: str(value) for name, value in variables.items()},
        cwd=cwd or home,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
    )


def run_scenario(function, *arguments, env=None, **settings):
    """What a module-level function returns when it is called in there. It may be async.

    Arguments and result travel as JSON, with paths as strings. `settings` are those of `run`.
    """
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder) / "result.json"
        call = [function.__module__, function.__name__, json.dumps(arguments, default=str), result]
        env = {"PYTHONPATH": _PROJECT} | (env or {})
        done = run([sys.executable, "-P", "-m", __name__, *call], env=env, **settings)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(result.read_text())


def _play(module, name, arguments, result_file):
    result = getattr(import_module(module), name)(*json.loads(arguments))
    if inspect.iscoroutine(result):
        result = asyncio.run(result)
    Path(result_file).write_text(json.dumps(result, default=str))


if __name__ == "__main__":
    _play(*sys.argv[1:])
