"""What every detector offers."""

from typing import Protocol

from spikingmot.data.dataset import Dataset
from spikingmot.data.sequence import BoxTable


class Detector(Protocol):
    def detect(self, dataset: Dataset, split: str) -> list[BoxTable]:
        """Scored boxes for each of `dataset.sequences(split)`, in that order."""
        ...
