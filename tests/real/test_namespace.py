"""The other tests here are safe to run only if this one passes."""

import os
import socket

from tests.real.namespace import run_scenario


def look_around():
    with socket.create_server(("127.0.0.1", 0)) as server:
        socket.create_connection(server.getsockname()).close()
    return [name for _, name in socket.if_nameindex()], dict(os.environ)


def test_a_scenario_has_only_loopback_and_inherits_no_variable(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    interfaces, variables = run_scenario(look_around, home=tmp_path / "empty")
    assert interfaces == ["lo"]
    assert "OPENAI_API_KEY" not in variables and variables["HOME"] == str(tmp_path / "empty")
