"""DanceTrack (Sun et al., CVPR 2022): dancers who look alike and cross often."""

from typing import ClassVar

from spikingmot.data.benchmark import Benchmark


class DanceTrack(Benchmark):
    """`tune` and `check` take the validation sequences in turn."""

    name = "dancetrack"
    truth_folders: ClassVar = {"train": "DanceTrack-train", "val": "DanceTrack-val"}
    detection_folders: ClassVar = {"yolox": "det_results/dance/val"}
