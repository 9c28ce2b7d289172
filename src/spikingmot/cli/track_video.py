"""The work of `spikingmot track` on a video or a folder of frames."""

import logging
import signal
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from threading import Event

import numpy as np
import typer
from PIL import Image

from spikingmot.cli.terminal import check_outputs, progress, say
from spikingmot.cli.track_files import Settings
from spikingmot.data.atomic import atomic_path
from spikingmot.data.frames import Pixels
from spikingmot.data.layout import keep_frame_rate
from spikingmot.data.mot_format import read_table, write_rows, write_table
from spikingmot.data.sequence import NO_ID, BoxTable
from spikingmot.data.video import check_writable, open_video, write_video
from spikingmot.detectors.frames import Found, FrameDetector
from spikingmot.detectors.huggingface import DEFAULT_MODEL, HuggingFaceDetector
from spikingmot.detectors.yolo_onnx import OnnxDetector
from spikingmot.detectors.yolox import YoloxDetector
from spikingmot.errors import InputError
from spikingmot.reporting.drawing import Canvas, draw_frame
from spikingmot.tracking.appearance import Embedder
from spikingmot.tracking.camera import CameraMotion
from spikingmot.tracking.tracker import Tracker

INTERRUPTED = 130
TRAIL_FRAMES = 30

Detect = Callable[[int, Pixels], Found]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class VideoSettings:
    """The options that only footage has."""

    detector: str | None
    classes: str | None
    camera: str | None
    max_frames: int | None
    render: Path | None
    save_detections: Path | None = None


def track_video(source: Path, output: Path, settings: Settings, options: VideoSettings) -> None:
    """Stream frames to tracks. Ctrl-C or damaged footage leaves valid files of the frames done."""
    detector, render = options.detector or DEFAULT_MODEL, options.render
    with ExitStack() as stack:
        video = stack.enter_context(open_video(source))
        outputs = [path for path in (output, render, options.save_detections) if path]
        check_outputs(outputs, [*video.files, Path(detector)])
        if render:
            check_writable(render)
        if len({path.resolve() for path in outputs}) < len(outputs):
            raise InputError("Two of the outputs are the same file. Name two files.")
        tracker = settings.tracker(video.fps)
        detect = _detector(detector, options.classes)
        if options.save_detections:
            known_fps = settings.fps or video.fps
            detect = stack.enter_context(_recorded(detect, options.save_detections, known_fps))
        step = _frame_tracker(tracker, detect, options)

        rows_path = stack.enter_context(atomic_path(output))
        draw = stack.enter_context(_renderer(render, tracker.fps)) if render else None
        total = min(filter(None, (video.length, options.max_frames)), default=None)
        done = last_id = box_count = 0
        failure = None
        with (
            rows_path.open("w", newline="\n") as rows,
            progress("Tracking", total) as advance,
            _deferred_interrupt() as interrupt,
        ):
            try:
                for image in islice(video.frames, options.max_frames):
                    tracks = step(done + 1, image)
                    write_rows(rows, tracks)
                    if draw:
                        draw(done + 1, image, tracks)
                    done, box_count = done + 1, box_count + len(tracks)
                    last_id = tracks.ids.max(initial=last_id)
                    advance()
                    if interrupt.is_set():
                        break
            except InputError as error:
                if not done:
                    raise
                failure = error

        track_count = int(last_id)  # ids count from 1
        if box_count and (settings.repair_ids or settings.fill_gaps):
            tracks = settings.finish(read_table(rows_path), tracker.fps)
            write_table(rows_path, tracks)
            track_count, box_count = len(np.unique(tracks.ids)), len(tracks)

    settings.report(output, track_count, box_count)
    if render:
        say(f"Wrote {render}: {done:,} frames.")
    if failure:
        raise InputError(f"{failure} {output} holds the first {done:,} frames.")
    if interrupt.is_set():
        say(f"Interrupted: {output} holds the first {done:,} frames.")
        raise typer.Exit(INTERRUPTED)
    if not box_count:
        log.warning(f"{source}: no track was found. Check --detector and --classes.")


def _detector(name: str, classes: str | None) -> Detect:
    """What `--detector` names, as a function of a frame's number and pixels."""
    wanted = None if classes is None else [part.strip() for part in classes.split(",")]
    suffix = Path(name).suffix.lower()
    if suffix in (".txt", ".csv"):
        return _stored_detections(Path(name), wanted)
    detector: FrameDetector
    if suffix == ".onnx":
        detector = OnnxDetector(name, classes=wanted)
    elif suffix in (".pth", ".tar"):
        detector = YoloxDetector(name, classes=wanted)
    elif Path(name).is_dir() or ("/" in name and suffix != ".pt"):
        detector = HuggingFaceDetector(name, classes=wanted)
    else:
        raise InputError(
            f"Unknown detector {name!r}. Give a Hugging Face model such as {DEFAULT_MODEL}, a "
            "YOLOX checkpoint (.pth, .pth.tar), a YOLOv8 or SpikeYOLO export (.onnx), or a file "
            "of detections (.txt)."
        )
    say(
        f"Detecting {'all' if wanted is None else len(detector.wanted)} of the "
        f"{len(detector.names)} classes of {name}."
    )
    return lambda _, image: detector(image)


def _stored_detections(path: Path, classes: list[str] | None) -> Detect:
    table = read_table(path)
    first = int(table.frames.min(initial=1))  # 0 in a file that counts frames from 0
    if classes is not None:
        if not all(name.isdecimal() for name in classes):
            raise InputError(f"{path} has no class names. Give --classes as numbers.")
        table = table[np.isin(table.classes, [int(name) for name in classes])]

    def look_up(frame: int, _: Pixels) -> Found:
        rows = table.window(first + frame - 1, 1)
        return Found(rows.boxes, rows.scores, rows.classes)

    return look_up


@contextmanager
def _recorded(detect: Detect, path: Path, fps: float) -> Iterator[Detect]:
    """`detect`, with all that it finds written to `path`."""
    with atomic_path(path) as temporary, temporary.open("w", newline="\n") as rows:

        def record(frame: int, image: Pixels) -> Found:
            boxes, scores, classes = found = detect(frame, image)
            write_rows(rows, BoxTable.build([frame] * len(boxes), boxes, NO_ID, scores, classes))
            return found

        yield record
    if fps:
        keep_frame_rate(path, fps)


def _frame_tracker(
    tracker: Tracker, detect: Detect, options: VideoSettings
) -> Callable[[int, Pixels], BoxTable]:
    camera = CameraMotion(options.camera) if options.camera else None
    embedder = Embedder() if tracker.uses_embeddings else None

    def step(frame: int, image: Pixels) -> BoxTable:
        boxes, scores, classes = detect(frame, image)
        ids = tracker.update(
            boxes,
            scores,
            classes,
            warp=camera(image, boxes) if camera else None,
            embeddings=embedder(image, boxes) if embedder else None,
        )
        return BoxTable(np.full(len(ids), frame), ids, boxes, scores, classes)[ids != NO_ID]

    return step


@contextmanager
def _renderer(path: Path, fps: float) -> Iterator[Callable[[int, Pixels, BoxTable], None]]:
    recent: deque[BoxTable] = deque(maxlen=TRAIL_FRAMES)
    with write_video(path, fps) as append:

        def draw(frame: int, image: Pixels, tracks: BoxTable) -> None:
            recent.append(tracks)
            canvas = Canvas(Image.fromarray(image))
            append(np.asarray(draw_frame(canvas, BoxTable.merge(recent), frame, TRAIL_FRAMES)))

        yield draw


@contextmanager
def _deferred_interrupt() -> Iterator[Event]:
    """The first Ctrl-C only sets the event, so that no frame is half written. A second aborts."""
    event = Event()

    def note(*_: object) -> None:
        event.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    previous = signal.signal(signal.SIGINT, note)
    try:
        yield event
    finally:
        signal.signal(signal.SIGINT, previous)
