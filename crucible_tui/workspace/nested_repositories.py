"""Finds edits inside submodules and other repositories in a worktree, which no patch can hold."""

from __future__ import annotations

import os
from pathlib import Path

from crucible_tui.workspace.git import Git, GitError
from crucible_tui.workspace.staging import CACHE_FOLDERS

_SUBMODULE = "160000 "


async def submodules_in(git: Git, tree: str) -> dict[str, str]:
    """The commit of each, by its folder."""
    entries = (entry.partition("\t") for entry in await git.names("ls-tree", "-rz", tree))
    return {path: kind.split()[2] for kind, _, path in entries if kind.startswith(_SUBMODULE)}


async def look_inside(top: Path, folder: str) -> tuple[str, list[str]]:
    """The commit that is checked out there, if any, and the files that differ from it."""
    place = top / folder
    git = Git(place).using(GIT_DIR=place / ".git", GIT_WORK_TREE=place)
    try:
        head = await git.text("rev-parse", "HEAD")
        status = await git.names("status", "--porcelain", "-z", "--no-renames", "-uall")
        names = [entry[3:] for entry in status]
    except GitError:
        head = ""
        found = (Path(parent, name) for parent, _, files in os.walk(place) for name in files)
        names = [path.relative_to(place).as_posix() for path in found]
    litter = {".git", *CACHE_FOLDERS}
    return head, [f"{folder}/{name}" for name in names if litter.isdisjoint(name.split("/"))]
