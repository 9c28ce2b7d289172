"""The size and saving that all figures share."""

from pathlib import Path

from matplotlib.figure import Figure

from spikingmot.data.atomic import atomic_path


def new_figure(width: float, height: float) -> Figure:
    return Figure((width, height), layout="constrained")


def save_figure(figure: Figure, path: Path) -> None:
    with atomic_path(path) as temporary:
        figure.savefig(temporary, dpi=110, metadata={"Software": None})
