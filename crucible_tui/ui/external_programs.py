"""The two things that the room hands to other programs: the clipboard and the editor."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported

from crucible_tui.core.messages import CrucibleError
from crucible_tui.storage.files import read_text
from crucible_tui.storage.job_control import clock_paused


def copy_with_program(text: str, platform: str) -> bool:
    if "SSH_CONNECTION" in os.environ:
        return False  # That would be the wrong machine's clipboard.
    programs = [
        (["pbcopy"], platform == "darwin", "utf-8"),
        (["clip"], platform == "win32", "utf-16"),
        (["wl-copy"], "WAYLAND_DISPLAY" in os.environ, "utf-8"),
        (["xclip", "-selection", "clipboard"], "DISPLAY" in os.environ, "utf-8"),
    ]
    for argv, applies, codec in programs:
        if applies and shutil.which(argv[0]):
            with suppress(OSError, subprocess.SubprocessError):
                quiet: Any = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
                subprocess.run(argv, input=text.encode(codec), timeout=2, check=True, **quiet)
                return True
    return False


def edited(app: App[Any], text: str) -> str:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not editor:
        raise CrucibleError("error.no_editor")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "crucible.md"
        path.write_text(text, encoding="utf-8")
        problem = ""
        try:
            with app.suspend(), clock_paused():
                try:
                    subprocess.run([*shlex.split(editor), str(path)], check=True)
                except (OSError, ValueError, subprocess.CalledProcessError) as error:
                    problem = str(error)
        except SuspendNotSupported as error:
            problem = str(error)
        if problem:
            raise CrucibleError("error.editor", name=editor, detail=problem)
        return read_text(path).strip()
