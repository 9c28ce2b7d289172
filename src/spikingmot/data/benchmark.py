"""A public benchmark in the MOTChallenge layout, from the manifest or an official download."""

from pathlib import Path
from typing import ClassVar

from spikingmot.data import download
from spikingmot.data.dataset import Dataset
from spikingmot.data.layout import read_sequence, sequence_name, video_name
from spikingmot.data.mot_format import read_table
from spikingmot.data.sequence import BoxTable, Sequence
from spikingmot.errors import InputError


class Benchmark(Dataset):
    """`root` is the unpacked official download. Without it, the boxes alone are downloaded."""

    truth_folders: ClassVar[dict[str, str]]  # in the manifest, by split
    detection_folders: ClassVar[dict[str, str]]  # in the manifest, by source; the usual one first

    def __init__(self, root: str | Path | None = None) -> None:
        super().__init__()
        self.root = None if root is None else Path(root).expanduser()
        self.detection_sources = tuple(self.detection_folders)

    def load(self, split: str) -> list[Sequence]:
        return [read_sequence(name, file) for name, file in self.truth_files(split).items()]

    def truth_files(self, split: str) -> dict[str, Path]:
        """Each sequence's `gt.txt`, sorted by name."""
        if self.root is None:
            fetched = map(download.fetch, download.listed(self.truth_folders[split]))
            files = [file for file in fetched if file.name == "gt.txt"]
        else:
            # The archives add a folder or two, and DanceTrack's come as train1 and train2.
            patterns = [f"{'*/' * depth}{split}*/*/gt/gt.txt" for depth in range(3)]
            files = [file for pattern in patterns for file in self.root.glob(pattern)]
            if not files:
                raise InputError(f"{self.root} holds no {split}/<sequence>/gt/gt.txt.")
        return dict(sorted((sequence_name(file), file) for file in files))

    def detections(self, sequence: Sequence, source: str | None = None) -> BoxTable:
        folder = self.detection_folders[source or self.detection_sources[0]]
        for file in download.listed(folder):
            if video_name(Path(file).stem) == video_name(sequence.name):
                return read_table(download.fetch(file))
        return super().detections(sequence, source)
