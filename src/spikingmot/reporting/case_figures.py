"""Figures 4 and 6 of the paper, which look at single tracks."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from spikingmot.arrays import Floats
from spikingmot.boxes import to_cxcywh
from spikingmot.data.sequence import NO_ID, BoxTable, Sequence
from spikingmot.evaluation.crossings import Crossing, covering_ids, find_crossings, keeps_ids
from spikingmot.reporting.plots import new_figure


class Footage(NamedTuple):
    sequences: list[Sequence]
    tracks: dict[str, list[BoxTable]]  # by the tracker's name


def crossing_figure(datasets: list[Footage]) -> Figure:
    """A row for each dataset: the closest crossing on which the trackers disagree.

    That rule favours none of them, and each panel says how the tracker does on all the crossings.
    """
    figure = new_figure(13, 3.3 * len(datasets))
    grid = figure.subplots(len(datasets), len(datasets[0].tracks), sharey="row", squeeze=False)
    for axes, (sequences, tracks) in zip(grid, datasets, strict=True):
        cases = [(i, crossing) for i, s in enumerate(sequences) for crossing in find_crossings(s)]
        if not cases:
            axes[0].set_title("No two objects cross in these sequences")
            continue
        truths = [sequence.objects for sequence in sequences]
        kept = np.array(
            [[keeps_ids(truths[i], t[i], c) for t in tracks.values()] for i, c in cases]
        )
        disputed = [row.any() and not row.all() for row in kept]
        shown = max(range(len(cases)), key=lambda case: (disputed[case], cases[case][1].overlap))
        index, crossing = cases[shown]
        for column, (panel, name) in enumerate(zip(axes, tracks, strict=True)):
            _draw_crossing(panel, truths[index], tracks[name][index], crossing)
            outcome = "keeps both ids" if kept[shown, column] else "loses an id"
            tally = f"keeps {kept[:, column].sum()} of {len(cases)} crossings"
            title = f"{name} {outcome} here,\nand {tally} in {len(sequences)} sequences"
            panel.set_title(title, fontsize=10)
            panel.set_xlabel(f"Frame of {sequences[index].name}", parse_math=False)
        axes[0].set_ylabel("Horizontal position (pixels)")
    return figure


def _draw_crossing(axes: Axes, truth: BoxTable, tracks: BoxTable, crossing: Crossing) -> None:
    """The two objects as grey bands as wide as their boxes, and the tracks on them in colour."""

    def path(table: BoxTable, identity: int) -> BoxTable:
        during = (table.frames >= crossing.first) & (table.frames <= crossing.last)
        return table[during & (table.ids == identity)]

    for identity in crossing.objects:
        own = path(truth, identity)
        axes.fill_between(own.frames, *own.boxes[:, ::2].T, color="black", alpha=0.08, linewidth=0)
        axes.plot(own.frames, to_cxcywh(own.boxes)[:, 0], color="grey", linewidth=1)
    before, after = zip(*covering_ids(truth, tracks, crossing), strict=True)
    for colour, identity in enumerate(dict.fromkeys([*before, *after])):
        if identity != NO_ID:
            own = path(tracks, identity)
            centres = to_cxcywh(own.boxes)[:, 0]
            axes.plot(own.frames, centres, "o", color=f"C{colour}", ms=3.5, label=f"id {identity}")
    if any(identity != NO_ID for identity in [*before, *after]):
        axes.legend(fontsize=8)


def influence_figure(name: str, boxes: Floats, influences: dict[str, Floats]) -> Figure:
    """`influences` holds each model's values for the last boxes of the track `boxes`."""
    count, lags = next(iter(influences.values())).shape
    figure = new_figure(10, 1.5 * (len(influences) + 1))
    top, *panels = figure.subplots(len(influences) + 1, sharex=True)
    moved = np.linalg.norm(np.diff(to_cxcywh(boxes)[:, :2], axis=0), axis=1)
    top.plot(moved[-count - 1 : -1], color="black")
    top.set_ylabel("Latest step\n(pixels)")
    top.set_title(f"One true track of {name}", parse_math=False)
    for panel, (model, values) in zip(panels, influences.items(), strict=True):
        image = panel.imshow(
            np.maximum(values.T / max(values.max(), 1e-12), 1e-3),
            aspect="auto",
            cmap="magma",
            extent=(-0.5, count - 0.5, lags + 0.5, 0.5),
            norm=LogNorm(1e-3, 1),  # the latest box outweighs all the others
        )
        panel.set_yticks([1, lags // 2, lags])
        panel.set_ylabel(f"{model}\nframes back")
    panels[-1].set_xlabel("Frame being predicted")
    figure.colorbar(image, ax=panels, label="Influence, relative to the model's largest", aspect=40)
    return figure
