"""Crucible, a terminal debate room.

The public interface is the `crucible` command with its files and JSON. Of the Python names, only
`__version__` and `crucible_tui.cli.main` are public.
"""

__version__ = "0.1.0"
