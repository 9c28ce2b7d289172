"""Appearance embeddings of boxes, for `Tracker.update(embeddings=...)`."""

import hashlib
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np

from spikingmot.arrays import Floats
from spikingmot.data.frames import Pixels, from_images
from spikingmot.data.sequence import BoxTable, Sequence
from spikingmot.errors import InputError
from spikingmot.extras import video_extra

DEFAULT_NETWORK = "timm/resnet18.a1_in1k"
CROP_SIZE = (128, 64)  # height and width, as in DeepSORT
BATCH = 64


class Embedder:
    """Call it on an RGB frame and its boxes for one vector per box.

    Args:
        network: A timm model's name on the Hugging Face hub, or `local-dir:FOLDER`. It is loaded
            on first use.
    """

    def __init__(self, network: str = DEFAULT_NETWORK) -> None:
        self.network = network

    @cached_property
    def _model(self) -> Any:
        with video_extra():
            import timm
            import torch
        name = self.network if ":" in self.network else f"hf-hub:{self.network}"
        try:
            model = timm.create_model(name, pretrained=True, num_classes=0)
        except Exception as error:  # the hub, safetensors and timm share no base class
            raise InputError(
                f"Cannot load the appearance network {self.network!r}. Check its name and the "
                f"connection. ({str(error).splitlines()[0]})"
            ) from error
        return model.to("cuda" if torch.cuda.is_available() else "cpu").eval()

    def __call__(self, image: Pixels, boxes: Floats) -> Floats:
        import torch

        model = self._model
        if len(boxes) == 0:
            return np.empty((0, model.head_hidden_size), np.float32)
        config, device = model.pretrained_cfg, next(model.parameters()).device
        size = config["input_size"][1:] if config["fixed_input_size"] else CROP_SIZE
        vectors = []
        for start in range(0, len(boxes), BATCH):
            crops = np.stack([crop(image, box, size) for box in boxes[start : start + BATCH]])
            inputs = ((crops / 255 - config["mean"]) / config["std"]).astype(np.float32)
            with torch.inference_mode():
                vectors.append(model(torch.from_numpy(inputs).to(device).permute(0, 3, 1, 2)).cpu())
        return torch.cat(vectors).numpy()


def crop(image: Pixels, box: Floats, size: tuple[int, int]) -> Pixels:
    """The part of a box that lies in the image, at least one pixel, resized to `size`."""
    with video_extra():
        import cv2
    last = np.array(image.shape[1::-1]) - 1
    (left, top), (right, bottom) = np.nan_to_num(box).reshape(2, 2).clip(0, last).astype(int)
    part = image[top : max(bottom, top) + 1, left : max(right, left) + 1]
    return np.asarray(cv2.resize(part, (size[1], size[0]), interpolation=cv2.INTER_AREA), np.uint8)


def embed_sequences(
    sequences: list[Sequence], detections: list[BoxTable], network: str = DEFAULT_NETWORK
) -> list[Floats]:
    """One vector per detection, from each sequence's images. They are kept on disk."""
    embedder = Embedder(network)

    def embed(table: BoxTable, images: Iterator[Pixels]) -> Floats:
        frames = enumerate(images, 1)
        vectors = [embedder(image, table.window(frame, 1).boxes) for frame, image in frames]
        return np.concatenate(vectors, dtype=np.float16)

    embeddings = []
    for sequence, table in zip(sequences, detections, strict=True):
        boxes = hashlib.sha256(table.frames.tobytes() + table.boxes.tobytes()).hexdigest()
        settings = (network, boxes)
        embeddings.append(from_images(sequence, "embeddings", settings, partial(embed, table)))
    return embeddings
