"""The commands that report on this machine."""

import click

COMMANDS: list[click.Command] = []
