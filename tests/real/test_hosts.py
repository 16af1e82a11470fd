"""Fresh copies of real agents as hosts: a scripted model has each call the MCP server."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.real.agents import AGENTS, KEY
from tests.real.backends import Backend, Step
from tests.real.namespace import run_scenario
from tests.support.bench import QUESTION, Bench

ASK = "Have Crucible debate this."
COMMANDS = {
    "codex": ["codex", "exec", "--skip-git-repo-check", ASK],
    "gemini": ["gemini", "--skip-trust", "--approval-mode", "yolo", "-p", ASK],
}


def register(host):
    """With just what `connect` prints, as a user would paste it."""
    connect = [sys.executable, "-m", "crucible_tui", "connect", host, "--write"]
    printed = subprocess.check_output(connect, text=True)
    if host == "codex":
        with (Path.home() / ".codex/config.toml").open("a") as settings:
            # `codex exec` starts its turn without waiting for a server that is not required.
            settings.write(f"\n{printed}required = true\n")
    else:
        settings = Path.home() / ".gemini/settings.json"
        settings.write_text(json.dumps(json.loads(settings.read_text()) | json.loads(printed)))


def call(host, tool, arguments):
    if host == "codex":
        return Step("", tool, arguments, namespace="mcp__crucible")
    return Step("", f"mcp_crucible_{tool}", arguments | {"wait_for_previous": True})


def debate_inside(host):
    def steps():
        session = re.search(r"\d{8}-\d{6}-[0-9a-f]{6}", json.dumps(backend.tool_results))
        asked = {"question": QUESTION, "context": ["memo.md"], "mode": "quick"}
        waited = {"id": session[0] if session else ""}
        return [call(host, "start", asked), call(host, "wait", waited), Step("It is decided.")]

    project = Path.home() / "project"
    project.mkdir()
    (project / "memo.md").write_text("Our fees were 41,000 dollars last year.")
    with Bench() as bench, Backend(steps) as backend:
        # The lane needs a key, which the host passes on only because the registration names it.
        os.environ["LAB_API_KEY"] = KEY
        bench.configure('api_key_env = "LAB_API_KEY"')
        AGENTS["codex" if host == "codex" else "gemini-cli"].set_up(backend.url)
        register(host)
        ended = subprocess.run(COMMANDS[host], cwd=project, capture_output=True, text=True)
        told = ended.stdout + ended.stderr
        return backend.tool_results, json.dumps(backend.requests), bench.asked, told


@pytest.mark.parametrize("host", COMMANDS)
def test_a_host_goes_from_start_to_the_ruling_and_knows_the_skill(host, agent_path, tmp_path):
    home = tmp_path / "user"
    (home / "tmp").mkdir(parents=True)
    settings = {"home": home, "path": agent_path, "env": {"TMPDIR": home / "tmp"}}
    results, requests, asked, told = run_scenario(debate_inside, host, **settings)
    assert "It pays back only at volume." in json.dumps(results[-1:]), (results, told)
    assert asked[-1] == "debate/verdict/1/synthesizer" and len(asked) == 4
    assert "crucible/SKILL.md" in requests
