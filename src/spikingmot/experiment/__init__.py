"""Experiments from Hydra configs: prepare, train, track, score, count energy, log."""

from spikingmot.experiment.command import main

__all__ = ["main"]
