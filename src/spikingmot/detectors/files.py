"""Detections that were made beforehand."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from spikingmot.data.dataset import Dataset
from spikingmot.data.layout import pick_tables
from spikingmot.data.mot_format import read_table
from spikingmot.data.sequence import NO_ID, BoxTable, Sequence
from spikingmot.errors import InputError


class DetectionFiles:
    """`source` is None for the dataset's usual detections, the name of another set, or a folder.

    A folder holds `<sequence>.txt` or `<sequence>/det/det.txt`, numbered as the whole videos are.
    """

    def __init__(self, source: str | Path | None = None) -> None:
        self.source = None if source is None else str(source)

    def detect(self, dataset: Dataset, split: str) -> list[BoxTable]:
        sequences = dataset.sequences(split)
        if self.source is None or self.source in dataset.detection_sources:
            tables = [dataset.detections(sequence, self.source) for sequence in sequences]
        elif (folder := Path(self.source).expanduser()).is_dir():
            tables = [read_table(f) for f in pick_tables(folder, [s.name for s in sequences])]
        else:
            raise InputError(
                f"{self.source!r} is neither a folder nor one of {dataset.name}'s sets of "
                f"detections ({', '.join(dataset.detection_sources) or 'it has none'})."
            )
        return [_within(*pair) for pair in zip(sequences, tables, strict=True)]


def _within(sequence: Sequence, table: BoxTable) -> BoxTable:
    """The rows of the sequence's frames, without the running numbers that files give as ids."""
    if sequence.first_frame == 1 and len(table) and table.frames[0] == 0:
        raise InputError(
            f"The detections of {sequence.name} count frames from 0, but its ground truth counts "
            "them from 1. Add 1 to their frames."
        )
    table = table.window(sequence.first_frame, sequence.length)
    return replace(table, ids=np.full(len(table), NO_ID))
