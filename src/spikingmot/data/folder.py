"""A user's own labelled clips, in the MOTChallenge layout."""

from functools import cached_property
from pathlib import Path

from spikingmot.data.dataset import Dataset
from spikingmot.data.layout import find_tables, read_sequence, sequence_folder
from spikingmot.data.mot_format import read_table
from spikingmot.data.sequence import BoxTable, Sequence
from spikingmot.errors import InputError


class Folder(Dataset):
    """`root` is one clip's folder, a folder of clips, or a folder with `train/` and `val/`.

    Without both of those, each clip is cut in time: its last `val_fraction` is `val` and `check`,
    and the rest is `train` and `tune`. A fraction of 1 leaves nothing to train on.
    """

    name = "folder"

    def __init__(self, root: str | Path | None = None, val_fraction: float = 0.5) -> None:
        super().__init__()
        if root is None:
            raise InputError("Name the folder of labelled clips with dataset.root=FOLDER.")
        if not 0 < val_fraction <= 1:
            raise InputError(f"val_fraction must be above 0 and at most 1, not {val_fraction}.")
        root, self.val_fraction = Path(root).expanduser(), val_fraction
        folders = [root / split for split in ("train", "val") if (root / split).is_dir()] or [root]
        self._parts = [find_tables(folder, "gt") for folder in folders]
        self._presplit = len(self._parts) == 2
        if self._presplit and (shared := self._parts[0].keys() & self._parts[1].keys()):
            raise InputError(
                f"{root} has {min(shared)} in both train and val. Rename one, if they differ."
            )

    def load(self, split: str) -> list[Sequence]:
        if self._presplit:
            return [read_sequence(*entry) for entry in self._parts[split == "val"].items()]
        cuts = [(clip, int(clip.length * (1 - self.val_fraction))) for clip in self._clips]
        if split == "train":
            return [clip.cut(1, cut) for clip, cut in cuts if cut]
        return [clip.cut(cut + 1, clip.length) for clip, cut in cuts]

    def half(self, split: str) -> list[Sequence]:
        if self._presplit and len(self._parts[1]) > 1:
            return super().half(split)
        return self.sequences("train" if split == "tune" else "val")

    def detections(self, sequence: Sequence, source: str | None = None) -> BoxTable:
        truth_file = next(part[sequence.name] for part in self._parts if sequence.name in part)
        for name in ("det/det.txt", "det.txt"):
            if (file := sequence_folder(truth_file) / name).is_file():
                return read_table(file)
        return super().detections(sequence, source)

    @cached_property
    def _clips(self) -> list[Sequence]:
        return [read_sequence(*entry) for entry in self._parts[0].items()]
