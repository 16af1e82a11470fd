"""Starts a helper process before there is an event loop, and hands it over once there is one."""

from __future__ import annotations

import asyncio
import atexit
import os
import subprocess
from contextlib import suppress
from typing import IO, cast

from crucible_tui.storage.processes import Child, python_module

LITELLM_WORKER = "crucible_tui.lanes.children.litellm_worker"
_LONGEST_LINE = 64 * 2**20
_waiting: dict[str, subprocess.Popen[bytes]] = {}


def launch(module: str) -> None:
    """A helper ends when its input closes, so one that is never taken does not outlive us."""
    if os.name != "posix":
        return  # An event loop on Windows can't take over ordinary pipes.
    pipe = subprocess.PIPE
    with suppress(OSError):  # The usual start will meet the same fault, and report it.
        _waiting[module] = process = subprocess.Popen(
            python_module(module), stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
        atexit.register(process.kill)


async def take(module: str) -> Child | None:
    if module not in _waiting:
        return None
    process = _LaunchedProcess(_waiting.pop(module))
    await process.connect()
    return Child(cast(asyncio.subprocess.Process, process))


class _LaunchedProcess:
    """A process that is already running, with as much of asyncio's Process as a Child uses."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process, self.pid, self._transport = process, process.pid, self
        self._pipes: list[asyncio.BaseTransport] = []

    async def connect(self) -> None:
        loop = asyncio.get_running_loop()
        self.stdout = await self._reader(self._process.stdout)
        self.stderr = await self._reader(self._process.stderr)
        pipe, protocol = await loop.connect_write_pipe(asyncio.Protocol, self._process.stdin)
        self.stdin = asyncio.StreamWriter(pipe, protocol, None, loop)
        self._pipes.append(pipe)

    async def _reader(self, file: IO[bytes] | None) -> asyncio.StreamReader:
        reader = asyncio.StreamReader(_LONGEST_LINE)
        pipe, _ = await asyncio.get_running_loop().connect_read_pipe(
            lambda: asyncio.StreamReaderProtocol(reader), file
        )
        self._pipes.append(pipe)
        return reader

    @property
    def returncode(self) -> int | None:
        return self._process.poll()

    def close(self) -> None:
        for pipe in self._pipes:
            pipe.close()
