"""Reading and writing footage a frame at a time."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from spikingmot.data.atomic import atomic_path
from spikingmot.data.frames import Pixels, read_image
from spikingmot.data.layout import find_images, read_info
from spikingmot.errors import InputError
from spikingmot.extras import video_extra

with video_extra():
    import av

WRITABLE_SUFFIXES = (".mp4", ".mkv", ".mov", ".avi")
_DURATION_SLACK = 0.25  # seconds: containers round their durations, and pad their sound

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Video:
    """Footage that is open for one pass. `fps` and `length` are 0 where the source is silent."""

    frames: Iterator[Pixels]
    fps: float
    length: int
    files: tuple[Path, ...]


@contextmanager
def open_video(path: str | Path) -> Iterator[Video]:
    """Open a video file, a folder of images, or a MOTChallenge sequence's folder.

    If the footage is cut short, `frames` yields what there is and then raises InputError.
    """
    path = Path(path)
    if path.is_dir():
        images = find_images(path)
        yield Video(map(read_image, images), read_info(path).fps, len(images), images)
        return
    if not path.is_file():
        raise InputError(f"There is no video or folder {path}.")
    try:
        # An absolute path, since FFmpeg takes the start of `12:30.mp4` for a protocol.
        container = av.open(str(path.absolute()))
    except av.FFmpegError as error:
        raise InputError(
            f"Cannot read {path}: it is not a video, or it is damaged or truncated "
            f"({error.strerror})."
        ) from error
    with container:
        if not container.streams.video:
            raise InputError(f"{path} has no picture.")
        stream = container.streams.video[0]
        fps = float(stream.average_rate or stream.guessed_rate or 0)
        length = stream.frames or round((container.duration or 0) / av.time_base * fps)
        yield Video(_decode(container, stream, fps, path), fps, length, (path,))


def _decode(container: Any, stream: Any, fps: float, path: Path) -> Iterator[Pixels]:
    packets = decoded = damaged = 0
    reached = 0.0
    try:
        for packet in container.demux():
            if (tick := packet.dts if packet.pts is None else packet.pts) is not None:
                reached = max(reached, float((tick + (packet.duration or 0)) * packet.time_base))
            if packet.stream is not stream:
                continue
            packets += packet.size > 0
            try:
                frames = packet.decode()
            except av.InvalidDataError:  # a glitch; the decoder recovers at the next key frame
                damaged += 1
                continue
            for frame in frames:
                decoded += 1
                damaged += frame.is_corrupt
                upright = np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90))
                yield np.ascontiguousarray(upright)
    except av.FFmpegError as error:
        raise InputError(f"{path} is damaged after frame {decoded:,}: {error.strerror}.") from error

    # Neither sign is enough alone: edited files hold unused packets, and some skip frames.
    declared = max((container.duration or 0) / av.time_base, stream.frames / fps if fps else 0)
    if not 0 < stream.frames <= packets and reached < declared - _DURATION_SLACK:
        raise InputError(
            f"{path} is truncated: it ends after {decoded:,} frames, at {reached:.1f} of "
            f"{declared:.1f} seconds."
        )
    if not decoded:
        raise InputError(f"{path} has no frame that can be decoded.")
    if damaged:
        log.warning(f"{path}: {damaged:,} frames are damaged, and may be garbled or left out.")


def check_writable(path: Path) -> None:
    if path.suffix.lower() not in WRITABLE_SUFFIXES:
        raise InputError(f"Cannot render to {path}. End it in {', '.join(WRITABLE_SUFFIXES)}.")


@contextmanager
def write_video(path: Path, fps: float) -> Iterator[Callable[[Pixels], None]]:
    """Give a function that appends a frame to an H.264 file, which appears when the block ends."""
    check_writable(path)
    with atomic_path(path) as temporary, av.open(str(temporary.absolute()), "w") as container:
        rate = Fraction(fps).limit_denominator(1001)

        def append(image: Pixels) -> None:
            # The 4:2:0 colour that every player reads needs even sides.
            image = np.pad(image, [(0, side % 2) for side in image.shape[:2]] + [(0, 0)], "edge")
            if not container.streams:
                height, width = image.shape[:2]
                options = {"preset": "veryfast"}
                container.add_stream("libx264", rate, options, width=width, height=height)
            frame = av.VideoFrame.from_ndarray(image, "rgb24")
            container.mux(container.streams.video[0].encode(frame))

        yield append
        if not container.streams:
            raise InputError(f"There is no frame to write to {path}.")
        container.mux(container.streams.video[0].encode())
