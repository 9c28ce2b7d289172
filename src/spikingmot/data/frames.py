"""Frames as arrays, and a store for what is computed from a sequence's images."""

import hashlib
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from spikingmot.arrays import Floats
from spikingmot.data.atomic import atomic_path
from spikingmot.data.download import data_folder
from spikingmot.data.sequence import Sequence
from spikingmot.errors import InputError
from spikingmot.extras import video_extra

Pixels = NDArray[np.uint8]  # (height, width, 3) RGB


def read_image(path: Path) -> Pixels:
    """An image of any depth as 8-bit RGB, turned upright."""
    with video_extra():
        import cv2
    encoded = np.fromfile(path, np.uint8)
    image = cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB) if len(encoded) else None
    if image is None:
        raise InputError(f"Cannot read {path}: it is not an image, or it is damaged or truncated.")
    return np.asarray(image, np.uint8)


def from_images(
    sequence: Sequence, kind: str, settings: object, compute: Callable[[Iterator[Pixels]], Floats]
) -> Floats:
    """`compute(frames)`, or its stored result for the same image files and `repr(settings)`.

    Args:
        kind: What is computed, for messages and as the name of its folder.
    """
    if len(sequence.images) != sequence.length:
        raise InputError(
            f"{kind.capitalize()} must be computed from images, and {sequence.name} has "
            f"{len(sequence.images):,} for its {sequence.length:,} frames. Point dataset.root at "
            "a download that includes them."
        )
    files = [(str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in sequence.images]
    key = hashlib.sha256(repr((settings, files)).encode()).hexdigest()[:20]
    path = data_folder() / kind.replace(" ", "_") / f"{key}.npy"
    if not path.exists():
        from rich.markup import escape
        from rich.progress import track

        label = escape(f"{sequence.name}: {kind}")
        images = track(sequence.images, label, transient=True, disable=not sys.stdout.isatty())
        result = compute(map(read_image, images))
        with atomic_path(path) as temporary:
            np.save(temporary, result)
    return np.load(path, allow_pickle=False)
