"""YOLOX, from Megvii's checkpoints or those of ByteTrack, DanceTrack and SportsMOT."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from spikingmot.boxes import from_cxcywh
from spikingmot.data.frames import Pixels
from spikingmot.detectors.frames import Found, FrameDetector, weights_file
from spikingmot.errors import InputError
from spikingmot.extras import video_extra

BENCHMARK_SIZE = (800, 1440)
_STEM = "backbone.backbone.stem.conv"
_VARIANT_OF_STEM_WIDTH = {16: "nano", 24: "tiny", 32: "s", 48: "m", 64: "l", 80: "x"}
# The stem reads 108 values. If each has about unit variance, a filter of unit norm cannot have
# much more than 108; raw pixels have over 3,000 times the variance.
_MAX_LEGACY_VARIANCE = 200


class _Network(NamedTuple):
    module: Any
    transform: Any
    size: tuple[int, ...]
    names: list[str]


class YoloxDetector(FrameDetector):
    """The variant and the number of classes are read from the checkpoint at `source`.

    Args:
        size: The input's height and width. By default 800 × 1440 for a model of one class, as on
            the benchmarks, and otherwise the variant's own.
        legacy: Whether it was trained on normalised RGB, as ByteTrack's were, and not on raw BGR.
            By default this is told from the statistics that its first layer recorded.
    """

    def __init__(
        self,
        source: str | Path | None,
        size: Iterable[int] | None = None,
        legacy: bool | None = None,
        **options: Any,
    ) -> None:
        what = "a YOLOX checkpoint, such as yolox_x.pth or ByteTrack's bytetrack_ablation.pth.tar"
        super().__init__(weights_file(source, what), **options)
        self.size = None if size is None else tuple(size)
        self.legacy = legacy
        if self.size and (len(self.size) != 2 or any(s <= 0 or s % 32 for s in self.size)):
            raise InputError(f"size must be a height and a width in multiples of 32, not {size}.")

    def fingerprint(self) -> object:
        return super().fingerprint(), self.size, self.legacy

    @cached_property
    def _network(self) -> _Network:
        with video_extra():
            import torch
            from yolox.config import YoloxConfig
            from yolox.data import COCO_CLASSES, ValTransform
            from yolox.utils import load_checkpoint
        try:
            checkpoint = load_checkpoint(self.source)  # unpickles tensors and plain values only
            weights = checkpoint.get("model", checkpoint)
            filters = weights[f"{_STEM}.conv.weight"].float()
            config = YoloxConfig.get_named_config(f"yolox_{_VARIANT_OF_STEM_WIDTH[len(filters)]}")
            config.num_classes = count = len(weights["head.cls_preds.0.weight"])
            module = config.get_model()
            module.load_state_dict(weights)
        except Exception as error:  # a foreign or damaged pickle can fail in any way
            raise InputError(
                f"{self.source} is not a YOLOX checkpoint that can be loaded safely: it is "
                "damaged, of another network, or holds more than weights and plain values."
            ) from error
        variance = weights[f"{_STEM}.bn.running_var"].float().sum() / filters.square().sum()
        legacy = bool(variance < _MAX_LEGACY_VARIANCE) if self.legacy is None else self.legacy
        return _Network(
            module.to("cuda" if torch.cuda.is_available() else "cpu").eval(),
            ValTransform(legacy=legacy),
            self.size or (BENCHMARK_SIZE if count == 1 else config.test_size),
            list(COCO_CLASSES) if count == len(COCO_CLASSES) else [*map(str, range(count))],
        )

    @property
    def names(self) -> list[str]:
        return self._network.names

    def propose(self, image: Pixels) -> Found:
        import torch

        module, transform, size, _ = self._network
        inputs = torch.from_numpy(transform(image[..., ::-1], None, size)[0])
        with torch.inference_mode():
            rows = module(inputs[None].to(next(module.parameters()).device))[0].cpu().numpy()
        scale = min(size[0] / image.shape[0], size[1] / image.shape[1])
        scores = rows[:, 4] * rows[:, 5:].max(axis=1)
        return Found(from_cxcywh(rows[:, :4]) / scale, scores, rows[:, 5:].argmax(axis=1))
