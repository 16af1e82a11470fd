"""Code as material: numbered, and never shortened."""

from __future__ import annotations

from crucible_tui.core.prompt import Material
from crucible_tui.core.targets import Target


def listings(target: Target, owner: str = "") -> list[Material]:
    materials = []
    for file in target.files:
        origin = f" from {file.old_path}" if file.old_path else ""
        change = "" if file.change == "file" else f" ({file.change}{origin})"
        materials.append(Material(f"{owner}{file.path}{change}", file.numbered(), whole=True))
    if unshown := "\n".join(f"{file.path} ({file.reason})" for file in target.left_out):
        materials.append(Material(f"{owner}Changed too, but not shown", unshown, whole=True))
    return materials
