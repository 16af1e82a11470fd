"""Brings an index up to date with its files: `git add --all`, with a say in what is taken."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable

from crucible_tui.workspace.git import Git

# What running a project leaves behind, whether or not the project thought to ignore it.
CACHE_FOLDERS = (
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".hypothesis",
    ".tox",
    ".nox",
    ".venv",
    ".nyc_output",
    "node_modules",
)
_CACHE_FILES = (".coverage", ".eslintcache", ".DS_Store")
_NOT_CACHES = [f"--exclude={name}" for name in CACHE_FOLDERS + _CACHE_FILES]
_PLACEHOLDER = ".crucible-placeholder"
_BYTECODE = re.compile(r"(?:^|/)__pycache__/")


def listing(paths: Iterable[str]) -> bytes:
    """Paths for a git command's `-z --stdin`."""
    return os.fsencode("".join(f"{path}\0" for path in paths))


async def changed(git: Git) -> dict[str, str]:
    """Git's status letter for each listed file that may differ from the index."""
    fields = await git.names("diff-files", "-z", "--name-status", "--ignore-submodules=dirty")
    return dict(zip(fields[1::2], fields[::2], strict=True))


async def unlisted(git: Git) -> list[str]:
    """New files that are neither ignored nor caches. A nested repository ends in a slash."""
    return await git.names("ls-files", "-z", "--others", "--exclude-standard", *_NOT_CACHES)


async def stage(git: Git, skip: Callable[[str], bool], *, enter_repositories: bool) -> str:
    """Record the files as they are, and return their tree."""
    differing, others = await changed(git), await unlisted(git)
    statuses = {
        path: status
        for path, status in differing.items()
        if not skip(path) and not _BYTECODE.search(path)
    }
    # Removals go first, since a file may have become a folder or a folder a file.
    if removed := [path for path in statuses if statuses[path] == "D"]:
        await _update(git, removed, "--force-remove")
        others = await unlisted(git)
    if enter_repositories:
        others = await _inside_repositories(git, others, skip)
    new = [path for path in others if not skip(path) and not path.endswith("/")]
    edited = [path for path in statuses if statuses[path] != "D"]
    await _update(git, edited + new, "--add", "--remove", "--replace")
    return await git.text("write-tree")


async def _inside_repositories(
    git: Git, others: list[str], skip: Callable[[str], bool]
) -> list[str]:
    """Project generators run `git init`, and git looks into such a folder only if it lists a file
    there already. So a placeholder is listed for as long as it takes to look."""
    entered: set[str] = set()
    while nested := {path for path in others if path.endswith("/") and not skip(path)} - entered:
        empty = await git.text("hash-object", "-w", "--stdin")
        entries = [f"100644 {empty}\t{folder}{_PLACEHOLDER}" for folder in nested]
        await git.run("update-index", "-z", "--index-info", feed=listing(entries))
        entered |= nested
        others = await unlisted(git)
    await _update(git, [folder + _PLACEHOLDER for folder in entered], "--force-remove")
    return others


async def _update(git: Git, paths: list[str], *options: str) -> None:
    if paths:
        await git.run("update-index", *options, "-z", "--stdin", feed=listing(paths))
