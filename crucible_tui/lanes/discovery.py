"""Finds lanes that the user already has. What to look for is in `discovery.toml`."""

from __future__ import annotations

import asyncio
import os
import re
import shutil
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

import httpx
from msgspec import Struct, field

from crucible_tui.core.messages import CrucibleError
from crucible_tui.core.text import clean
from crucible_tui.lanes.direct import client_for
from crucible_tui.lanes.keys import Keys
from crucible_tui.lanes.programs import downloads
from crucible_tui.storage.config import LaneConfig
from crucible_tui.storage.files import read_toml, validated

_PROBE_SECONDS = 0.6


class Provider(Struct, frozen=True):
    keys: list[str]
    model: str


class Server(Struct, frozen=True):
    url: str
    api: Literal["ollama", "openai"] = "openai"
    host_env: str = ""

    @property
    def address(self) -> str:
        """Ollama's variable may hold a bare host, a host and port, or a whole address."""
        host = os.environ.get(self.host_env, "").strip().rstrip("/")
        if host and "://" not in host:
            port = "" if re.search(r":\d+$", host) else f":{urlsplit(self.url).port}"
            host = f"http://{'127.0.0.1' if host.startswith(':') else ''}{host}{port}"
        return host.replace("//0.0.0.0", "//127.0.0.1") or self.url.rstrip("/")


class _Tables(Struct):
    providers: dict[str, Any] = {}
    servers: dict[str, Any] = {}
    agents: dict[str, Any] = {}
    families: dict[str, list[str]] = {}


def discovery_is_on() -> bool:
    return os.environ.get("CRUCIBLE_NO_DISCOVERY", "").strip().lower() in ("", "0", "false")


class Known(Struct):
    providers: dict[str, Provider] = field(default_factory=dict)
    servers: dict[str, Server] = field(default_factory=dict)
    agents: dict[str, LaneConfig] = field(default_factory=dict)
    families: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def load(cls, config_folder: Path) -> Known:
        known = cls()
        shipped = (Path(__file__).with_name(name) for name in ("discovery.toml", "agents.toml"))
        for path in (*shipped, config_folder / "discovery.toml"):
            tables = validated(read_toml(path) if path.exists() else {}, _Tables, path)
            for name, table in tables.providers.items():
                known.providers[name] = validated(table, Provider, path, f"providers.{name}")
            for name, table in tables.servers.items():
                known.servers[name] = validated(table, Server, path, f"servers.{name}")
            for name, table in tables.agents.items():
                known.agents[name] = _read_agent(table, path, name)
            known.families |= tables.families
        return known

    def family_of(self, model: str) -> str:
        """The maker. A model that nobody here knows is a family of its own."""
        name = model.lower().rpartition("/")[2]
        for text in (name, model.lower()):
            found = [
                (match.start(), family)
                for family, words in self.families.items()
                for word in words
                if word.lower() in text  # Spares compiling a pattern for every word.
                if (match := re.search(rf"(?<![a-z]){re.escape(word.lower())}(?![a-z])", text))
            ]
            if found:
                return min(found)[1]
        return name

    def provider_lanes(self, keys: Keys) -> dict[str, LaneConfig]:
        return {
            name: LaneConfig(model=provider.model, api_key_env=variable)
            for name, provider in self.providers.items()
            if (variable := next(filter(keys.get, provider.keys), None))
        }

    async def server_lanes(self) -> dict[str, LaneConfig]:
        lanes: dict[str, LaneConfig] = {}
        listings = await asyncio.gather(*map(_models_of, self.servers.values()))
        for (name, server), models in zip(self.servers.items(), listings, strict=True):
            by_family: dict[str, str] = {}
            for model in models:
                by_family.setdefault(self.family_of(model), model)
            for index, (family, model) in enumerate(by_family.items()):
                lanes[f"{name}-{family}" if index else name] = _lane_on(server, model)
        return lanes

    def agent_lanes(self) -> dict[str, LaneConfig]:
        """Those whose program is on PATH. None is started to find out."""
        return {
            name: lane
            for name, lane in self.agents.items()
            # A relative PATH entry would let a file in the working directory become a lane.
            if os.path.isabs(shutil.which(os.path.expanduser(program_of(lane))) or "")
        }


def program_of(lane: LaneConfig) -> str:
    return (lane.acp or lane.command or [""])[0]


def _read_agent(table: Any, path: Path, name: str) -> LaneConfig:
    where = f"agents.{name}"
    lane = validated(table, LaneConfig, path, where)
    argv = lane.acp or lane.command
    if not argv or (lane.acp and lane.command) or lane.kind not in ("acp", "command"):
        raise CrucibleError("error.agent_kind", file=str(path), name=where)
    if downloads(argv):
        raise CrucibleError("error.agent_download", file=str(path), name=where, program=argv[0])
    return lane


def _lane_on(server: Server, model: str) -> LaneConfig:
    # A local server works through its requests in turn, and waiting for that is no timeout.
    free = {"input_usd_per_million": 0.0, "output_usd_per_million": 0.0}
    rest: dict[str, Any] = {"max_parallel": 1} | ({} if model.endswith("cloud") else free)
    if server.api == "ollama":
        return LaneConfig(model=f"ollama_chat/{model}", api_base=server.address, **rest)
    return LaneConfig(model=model, url=server.address, **rest)


async def _models_of(server: Server) -> list[str]:
    ollama = server.api == "ollama"
    path, listing, key = ("/api/tags", "models", "name") if ollama else ("/models", "data", "id")
    try:
        async with client_for(server.address) as client:
            answer = await client.get(server.address + path, timeout=_PROBE_SECONDS)
        names = [clean(entry[key]) for entry in answer.json()[listing]]
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, LookupError, TypeError, OverflowError):
        return []
    return [name for name in names if not re.search("embed|rerank|minilm|bge-", name.lower())]
