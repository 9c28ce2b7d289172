"""What every dataset offers: its sequences by split, and the detections that come with them."""

from abc import ABC, abstractmethod

from spikingmot.data.sequence import BoxTable, Sequence
from spikingmot.errors import InputError

SPLITS = ("train", "val", "tune", "check")


class Dataset(ABC):
    """Models learn from `train`. Thresholds see only `tune`, so that `check` stays unseen."""

    name: str
    detection_sources: tuple[str, ...] = ()  # the names that `detections` accepts

    def __init__(self) -> None:
        self._loaded: dict[str, list[Sequence]] = {}

    def sequences(self, split: str) -> list[Sequence]:
        """The sequences of `train`, `val`, `tune` or `check`, read once."""
        if split not in SPLITS:
            raise InputError(f"Unknown split {split!r}. The choices are {', '.join(SPLITS)}.")
        if split not in self._loaded:
            halved = split in ("tune", "check")
            self._loaded[split] = self.half(split) if halved else self.load(split)
        return list(self._loaded[split])

    @abstractmethod
    def load(self, split: str) -> list[Sequence]:
        """Read `train` or `val`."""

    def half(self, split: str) -> list[Sequence]:
        """`tune` or `check`: the groups of `val`, sorted, go to each in turn."""
        sequences = self.sequences("val")
        groups = sorted({self.group_of(sequence) for sequence in sequences})
        chosen = groups[split == "check" :: 2]
        return [sequence for sequence in sequences if self.group_of(sequence) in chosen]

    def group_of(self, sequence: Sequence) -> str:
        """Sequences of one group share footage, and so stay in the same half."""
        return sequence.name

    def detections(self, sequence: Sequence, source: str | None = None) -> BoxTable:
        """The detections that come with a sequence's whole video, numbered as in its files."""
        raise InputError(
            f"{self.name} has no detections for {sequence.name}. Name a folder of <sequence>.txt "
            "files with detector.source=FOLDER, or choose another detector, such as oracle."
        )
