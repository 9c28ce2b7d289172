"""The `spikingmot` command. Subcommands import what they need when run, to start quickly."""

from spikingmot.cli.app import main

__all__ = ["main"]
