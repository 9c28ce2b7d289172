"""Tracks as pictures, drawn with Pillow."""

import colorsys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from spikingmot.arrays import Floats
from spikingmot.data.atomic import atomic_path
from spikingmot.data.sequence import NO_ID, BoxTable
from spikingmot.errors import InputError

BACKGROUND = (24, 26, 32)
_MAX_ASPECT = 2  # of height to width, for a blank picture
_GOLDEN_RATIO = 0.61803398875


def colour_of(identity: int) -> tuple[int, int, int]:
    """A bright colour, far in hue from those of the neighbouring ids; grey for no id."""
    if identity == NO_ID:
        return (170, 170, 170)
    red, green, blue = colorsys.hsv_to_rgb(identity * _GOLDEN_RATIO % 1, 0.65, 255)
    return int(red), int(green), int(blue)


@dataclass(frozen=True)
class Canvas:
    """A picture on which the point (x, y) of the video lies at `((x, y) - origin) * scale`."""

    image: Image.Image
    scale: float = 1.0
    origin: tuple[float, float] = (0.0, 0.0)

    @classmethod
    def around(cls, boxes: Floats, width: int) -> Self:
        """A blank picture, at most `width` pixels wide, that holds all of `boxes`."""
        low, high = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
        margin = 0.03 * (high - low).max()
        span = high - low + 2 * margin
        scale = width / max(span[0], span[1] / _MAX_ASPECT)
        columns, rows = np.ceil(span * scale - 1e-6).astype(int).tolist()
        return cls(Image.new("RGB", (columns, rows), BACKGROUND), scale, tuple(low - margin))

    @classmethod
    def of_frame(cls, path: Path, width: int) -> Self:
        """A frame of the video, shrunk to at most `width` pixels."""
        try:
            with Image.open(path) as frame:
                full_width = frame.width
                frame.thumbnail((width, frame.height))
                return cls(frame.convert("RGB"), frame.width / full_width)
        except (OSError, Image.DecompressionBombError) as error:
            raise InputError(f"Cannot read the image {path}: {error}") from error

    def copy(self) -> Self:
        return type(self)(self.image.copy(), self.scale, self.origin)

    def paths(self, tracks: BoxTable) -> None:
        """Join the centres of each id's boxes."""
        tracks = tracks[tracks.ids != NO_ID]
        order = np.argsort(tracks.ids, kind="stable")
        identities, starts = np.unique(tracks.ids[order], return_index=True)
        centres = self._place(tracks.boxes[order]).mean(axis=1)
        pen = ImageDraw.Draw(self.image)
        for identity, path in zip(identities.tolist(), np.split(centres, starts)[1:], strict=True):
            pen.line(path.ravel().tolist(), colour_of(identity), width=2)

    def boxes(self, tracks: BoxTable) -> None:
        """Outline each box, and label it with its id."""
        pen = ImageDraw.Draw(self.image)
        corners = self._place(tracks.boxes).reshape(-1, 4).tolist()
        for identity, box in zip(tracks.ids.tolist(), corners, strict=True):
            pen.rectangle(box, outline=colour_of(identity), width=2)
            if identity != NO_ID:
                self._label(pen, (box[0] + 2, box[1] + 2), str(identity), colour_of(identity))

    def outlines(self, boxes: Floats, colour: str) -> None:
        """Thin outlines without labels, as for ground truth behind the tracks."""
        pen = ImageDraw.Draw(self.image)
        for box in self._place(boxes).reshape(-1, 4).tolist():
            pen.rectangle(box, outline=colour)

    def caption(self, text: str) -> None:
        self._label(ImageDraw.Draw(self.image), (4, self.image.height - 16), text, (235, 235, 235))

    def _place(self, boxes: Floats) -> Floats:
        # Pillow's time grows with a line's length, even outside the picture.
        limit = 4 * max(self.image.size)
        return np.clip((boxes.reshape(-1, 2, 2) - self.origin) * self.scale, -limit, limit)

    @staticmethod
    def _label(
        pen: ImageDraw.ImageDraw, at: tuple[float, float], text: str, colour: tuple[int, int, int]
    ) -> None:
        left, top, right, bottom = pen.textbbox(at, text, _font(), anchor="lt")
        pen.rectangle((left - 2, top - 2, right + 2, bottom + 2), colour)
        pen.text(at, text, "black", _font(), anchor="lt")


def draw_frame(canvas: Canvas, tracks: BoxTable, frame: int, trail: int) -> Image.Image:
    """Draw a frame's boxes, and their paths over the `trail` frames that end with it."""
    recent = tracks.window(frame - trail + 1, trail)
    present = recent[recent.frames == trail]
    canvas.paths(recent[np.isin(recent.ids, present.ids)])
    canvas.boxes(present)
    canvas.caption(f"frame {frame}")
    return canvas.image


def save_picture(path: Path, image: Image.Image) -> None:
    with atomic_path(path) as temporary:
        image.save(temporary)


def save_animation(path: Path, images: Iterable[Image.Image], fps: float) -> None:
    """Write a looping GIF or WebP file. Pillow holds every frame in memory until the end."""
    frames: Iterator[Image.Image] = iter(images)
    if path.suffix.lower() == ".gif":
        frames = (frame.quantize(method=Image.Quantize.FASTOCTREE) for frame in frames)
    milliseconds = max(20, round(1000 / fps))  # browsers slow down anything shorter
    with atomic_path(path) as temporary:
        next(frames).save(
            temporary, save_all=True, append_images=frames, duration=milliseconds, loop=0
        )


@cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(14)
