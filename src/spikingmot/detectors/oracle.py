"""Ground truth as detections, which leaves association as the only source of error."""

from spikingmot.data.dataset import Dataset
from spikingmot.data.sequence import BoxTable


class Oracle:
    """Every annotated object, with score 1 and no identity."""

    def detect(self, dataset: Dataset, split: str) -> list[BoxTable]:
        truths = (sequence.objects for sequence in dataset.sequences(split))
        return [BoxTable.build(truth.frames, truth.boxes) for truth in truths]
