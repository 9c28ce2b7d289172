"""On real footage from a still camera: how well a known shake is recovered, and where time goes.

python benchmarks/video.py vtest.avi
"""

import argparse
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import cv2
import numpy as np

from spikingmot.cli.track_files import Settings
from spikingmot.cli.track_video import VideoSettings, track_video
from spikingmot.data.frames import Pixels
from spikingmot.data.video import open_video
from spikingmot.detectors.frames import Found
from spikingmot.detectors.huggingface import HuggingFaceDetector
from spikingmot.tracking.camera import CameraMotion


def shake(frames: list[Pixels], method: str) -> None:
    """Shift each frame by up to 10 pixels and turn it by up to a degree."""
    height, width = frames[0].shape[:2]
    corners = np.array([[0, width, 0, width], [0, 0, height, height], [1, 1, 1, 1]])
    rng, camera = np.random.default_rng(0), CameraMotion(method)
    before, errors, seconds = np.eye(3), [], 0.0
    for frame in frames:
        pose = np.eye(3)
        pose[:2] = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-1, 1), 1)
        pose[:2, 2] += rng.uniform(-10, 10, 2)
        shaken = cv2.warpAffine(frame, pose[:2], (width, height), borderMode=cv2.BORDER_REFLECT)
        start = time.process_time()
        warp = camera(np.asarray(shaken, np.uint8))
        seconds += time.process_time() - start
        errors.append(np.hypot(*(warp - (pose @ np.linalg.inv(before))[:2]) @ corners).max())
        before = pose
    print(
        f"{method}: the worst corner is off by {np.median(errors[1:]):.2f} px (median), "
        f"{max(errors[1:]):.2f} px at most; {1000 * seconds / len(frames):.0f} ms a frame"
    )


def time_tracking(video: Path, frames: int, model: str) -> None:
    """Run the command's own code with a detector that is loaded already and times itself."""
    seconds = []

    class Timed(HuggingFaceDetector):
        def __call__(self, image: Pixels) -> Found:
            start = time.process_time()
            found = super().__call__(image)
            seconds.append(time.process_time() - start)
            return found

    detector = Timed()
    start = time.process_time()
    print(f"Loaded {len(detector.names)} classes in {time.process_time() - start:.1f} s")
    settings = Settings(model, None, False, False), VideoSettings(None, None, None, frames, None)
    with (
        TemporaryDirectory() as folder,
        patch("spikingmot.cli.track_video.HuggingFaceDetector", return_value=detector),
    ):
        start = time.process_time()
        track_video(video, Path(folder, "tracks.txt"), *settings)
        total = time.process_time() - start
    print(f"detector: {np.mean(seconds):.2f} s a frame; outside it: {1 - sum(seconds) / total:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument("--frames", type=int, default=60, help="to shake")
    parser.add_argument("--detect", type=int, default=20, help="frames to detect and track")
    parser.add_argument("--model", default="default")
    arguments = parser.parse_args()
    with open_video(arguments.video) as video:
        frames = list(islice(video.frames, arguments.frames))
    for method in ("flow", "ecc"):
        shake(frames, method)
    time_tracking(arguments.video, arguments.detect, arguments.model)


if __name__ == "__main__":
    main()
