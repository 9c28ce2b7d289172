"""SportsMOT (Cui et al., ICCV 2023): fast players under a moving camera."""

from typing import ClassVar

from spikingmot.data.benchmark import Benchmark
from spikingmot.data.sequence import Sequence


class SportsMOT(Benchmark):
    """`tune` and `check` take the source matches in turn. The public boxes have no scores."""

    name = "sportsmot"
    truth_folders: ClassVar = {"train": "sportsmot-train", "val": "sportsmot-val"}
    detection_folders: ClassVar = {"posetrack": "trackers/mot_challenge/data1"}

    def group_of(self, sequence: Sequence) -> str:
        return sequence.name.rsplit("_c", 1)[0]  # v_<match>_c<clip>
