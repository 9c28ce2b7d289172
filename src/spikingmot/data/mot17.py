"""MOT17 (Milan et al., 2016): pedestrians, with ignored boxes and distractor classes."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from spikingmot.arrays import Floats
from spikingmot.data import download
from spikingmot.data.benchmark import Benchmark
from spikingmot.data.layout import read_sequence, video_name
from spikingmot.data.sequence import Sequence
from spikingmot.data.text_rows import read_rows


class MOT17(Benchmark):
    """Each training video's first half is `train` and `tune`; its second, `val` and `check`."""

    name = "mot17"
    truth_folders: ClassVar = {"train": "MOT17-train"}
    detection_folders: ClassVar = {"yolox": "mot17/yolox_x_ablation", "yolov10": "mot17/yolov10"}

    def load(self, split: str) -> list[Sequence]:
        if split == "train":
            return [video.cut(1, video.length // 2 + 1) for video in self._videos]
        return [video.cut(video.length // 2 + 2, video.length) for video in self._videos]

    def half(self, split: str) -> list[Sequence]:
        return self.sequences("train" if split == "tune" else "val")

    @cached_property
    def _videos(self) -> list[Sequence]:
        files = self.truth_files("train")
        # Of a video's three copies, which differ only in their detections, keep one.
        preferred = sorted(files, key=lambda name: name.endswith("-FRCNN"))
        names = sorted({video_name(name): name for name in preferred}.values())
        return [replace(read_sequence(n, files[n]), warps=_camera_warps(n)) for n in names]


def _camera_warps(name: str) -> Floats | None:
    for file in download.listed("cmc_files"):
        if Path(file).stem == f"GMC-{video_name(name)}":
            return read_rows(download.fetch(file)).values[:, 1:].reshape(-1, 2, 3)
    return None
