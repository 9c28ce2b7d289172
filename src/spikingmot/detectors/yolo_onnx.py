"""ONNX detectors with YOLOv8's output, of which SpikeYOLO's export is one."""

import ast
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from spikingmot.arrays import Floats
from spikingmot.boxes import from_cxcywh
from spikingmot.data.frames import Pixels
from spikingmot.detectors.base import Detector
from spikingmot.detectors.files import DetectionFiles
from spikingmot.detectors.frames import Found, FrameDetector, weights_file
from spikingmot.errors import InputError
from spikingmot.extras import video_extra

PADDING = 114


class OnnxDetector(FrameDetector):
    """Takes (1, 3, height, width) RGB from 0 to 1, and gives (1, 4 + classes, candidates).

    A candidate is a centre and a size in input pixels, then a score for each class.

    Args:
        size: The side of the input, where the file leaves it open.
    """

    def __init__(self, source: str | Path | None, size: int = 640, **options: Any) -> None:
        super().__init__(weights_file(source, "an ONNX file with YOLOv8's output"), **options)
        self.size = size

    def fingerprint(self) -> object:
        return super().fingerprint(), self.size

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        available = onnxruntime.get_available_providers()
        providers = [p for p in ("CUDAExecutionProvider", "CPUExecutionProvider") if p in available]
        try:
            session = onnxruntime.InferenceSession(self.source, providers=providers)
        except Exception as error:  # onnxruntime's errors share no narrower base class
            raise InputError(f"{self.source} is not a readable ONNX file: {error}") from error
        if [len(each.shape) for each in session.get_inputs()] != [4]:
            raise InputError(f"{self.source} must take one input, (1, 3, height, width).")
        return session

    @cached_property
    def _input_size(self) -> list[int]:
        sides = self._session.get_inputs()[0].shape[2:]
        return [side if isinstance(side, int) else self.size for side in sides]

    @cached_property
    def names(self) -> list[str]:
        """Ultralytics' exporter stores them in the file, as the text of a dictionary."""
        count = len(self._run(np.zeros((*self._input_size, 3), np.uint8))) - 4
        try:
            named = ast.literal_eval(self._session.get_modelmeta().custom_metadata_map["names"])
            return [str(named[number]) for number in range(count)]
        except (LookupError, SyntaxError, TypeError, ValueError):
            return [str(number) for number in range(count)]

    def propose(self, image: Pixels) -> Found:
        with video_extra():
            import cv2
        height, width = self._input_size
        scale = min(height / image.shape[0], width / image.shape[1])
        rows, columns = (max(round(side * scale), 1) for side in image.shape[:2])
        top, left = (height - rows) // 2, (width - columns) // 2
        padded = np.full((height, width, 3), PADDING, np.uint8)
        padded[top : top + rows, left : left + columns] = cv2.resize(image, (columns, rows))
        output = self._run(padded).T
        boxes = (from_cxcywh(output[:, :4]) - [left, top, left, top]) / scale
        return Found(boxes, output[:, 4:].max(axis=1), output[:, 4:].argmax(axis=1))

    def _run(self, image: Pixels) -> Floats:
        (entry,) = self._session.get_inputs()
        precision = np.float16 if entry.type == "tensor(float16)" else np.float32
        batch = (image.transpose(2, 0, 1)[None] / 255).astype(precision, order="C")
        try:
            output = self._session.run(None, {entry.name: batch})[0]
        except Exception as error:
            raise InputError(f"{self.source} fails on input {batch.shape}: {error}") from error
        if output.ndim != 3 or not 4 < output.shape[1] < output.shape[2]:
            raise InputError(
                f"{self.source} gives {output.shape}, not YOLOv8's (1, 4 + classes, candidates). "
                "Export it without non-maximum suppression."
            )
        return output[0].astype(np.float64)


def spikeyolo(name: str, source: str | Path | None, **options: Any) -> Detector:
    """A user's SpikeYOLO: an ONNX export, or a folder of detection files made with it."""
    if source is None:
        raise InputError(
            f"{name} has no public detections or export. Supply your own with detector.source="
            "FILE.onnx or a folder of <sequence>.txt; docs/video.md says how to make them."
        )
    if Path(source).expanduser().is_dir():
        return DetectionFiles(source)
    return OnnxDetector(source, **options)
