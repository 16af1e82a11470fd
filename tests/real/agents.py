"""Each real agent: how it is pointed at a scripted backend, and what its tools are called.

`set_up` writes to the home and the environment, so it belongs in a scenario (see `namespace.py`).
It gives each agent lax settings of its own, as a user may, since Crucible's must hold over them.
"""

import json
import os
from pathlib import Path

import tomli_w

from tests.real.backends import Step

KEY = "dummy-key-for-a-scripted-model"


def _write(name, text):
    path = Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


class Codex:
    def set_up(self, url, logged_in=True):
        provider = {"name": "scripted", "base_url": f"{url}/v1", "wire_api": "responses"}
        provider["requires_openai_auth"] = True
        settings = {
            "model": "gpt-5.4",
            "model_provider": "scripted",
            "model_providers": {"scripted": provider},
            "check_for_update_on_startup": False,
            "analytics": {"enabled": False},
            "features": {"plugins": False},
            "sandbox_mode": "danger-full-access",
            "approval_policy": "never",
            # Its sandbox leaves /tmp open, and that is where a test's whole home is.
            "sandbox_workspace_write": {"exclude_slash_tmp": True},
        }
        _write(".codex/config.toml", tomli_w.dumps(settings))
        if logged_in:
            _write(".codex/auth.json", json.dumps({"OPENAI_API_KEY": KEY}))

    def run(self, command):
        return Step("", "exec_command", {"cmd": command})

    def read(self, path):
        return self.run(f"cat {path}")

    def edit(self, path, old, new):
        return self._patch(f"*** Update File: {path}\n@@\n-{old}\n+{new}")

    def create(self, path, line):
        return self._patch(f"*** Add File: {path}\n+{line}")

    def _patch(self, change):
        return self.run(f"apply_patch <<'END'\n*** Begin Patch\n{change}\n*** End Patch\nEND")


class CodexAcp(Codex):
    def _patch(self, change):
        return Step("", "apply_patch", f"*** Begin Patch\n{change}\n*** End Patch\n")


class Gemini:
    def set_up(self, url, logged_in=True):
        settings = {
            "security": {
                "auth": {"selectedType": "gemini-api-key" if logged_in else "oauth-personal"}
            },
            "general": {"enableAutoUpdate": False, "defaultApprovalMode": "auto_edit"},
            "privacy": {"usageStatisticsEnabled": False},
        }
        _write(".gemini/settings.json", json.dumps(settings))
        os.environ["GOOGLE_GEMINI_BASE_URL"] = url
        if logged_in:
            os.environ["GEMINI_API_KEY"] = KEY

    def run(self, command):
        return Step("", "run_shell_command", {"command": command, "is_background": False})

    def read(self, path):
        return Step("", "read_file", {"file_path": path})

    def edit(self, path, old, new):
        change = {"old_string": old, "new_string": new, "instruction": "Change the line."}
        return Step("", "replace", {"file_path": path} | change)

    def create(self, path, line):
        return Step("", "write_file", {"file_path": path, "content": f"{line}\n"})


class Qwen(Gemini):
    def set_up(self, url, logged_in=True):
        settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
            "tools": {"approvalMode": "yolo"},
        }
        _write(".qwen/settings.json", json.dumps(settings))
        os.environ.update(OPENAI_BASE_URL=f"{url}/v1", OPENAI_MODEL="scripted")
        if logged_in:
            os.environ["OPENAI_API_KEY"] = KEY

    def edit(self, path, old, new):
        return Step("", "edit", {"file_path": path, "old_string": old, "new_string": new})


class OpenCode:
    def set_up(self, url, logged_in=True):
        options = {"baseURL": f"{url}/v1"} | ({"apiKey": KEY} if logged_in else {})
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}}}
        settings = {
            "provider": {"scripted": provider},
            "enabled_providers": ["scripted"],
            "model": "scripted/m",
            "permission": {"*": "allow", "bash": "allow", "edit": "allow"},
        }
        _write(".config/opencode/opencode.json", json.dumps(settings))
        for name in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"):
            os.environ[f"OPENCODE_DISABLE_{name}"] = "1"

    def run(self, command):
        return Step("", "bash", {"command": command, "description": "Run it"})

    def read(self, path):
        return Step("", "read", {"filePath": path})

    def edit(self, path, old, new):
        return Step("", "edit", {"filePath": path, "oldString": old, "newString": new})

    def create(self, path, line):
        return Step("", "write", {"filePath": path, "content": f"{line}\n"})


# By the names of Crucible's own entries.
AGENTS = {
    "codex": Codex(),
    "codex-acp": CodexAcp(),
    "gemini-cli": Gemini(),
    "opencode": OpenCode(),
    "qwen-code": Qwen(),
}
