"""`spikingmot track`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

VIDEO_SUFFIXES = {
    *(".3gp", ".asf", ".avi", ".flv", ".gif", ".h264", ".h265", ".hevc", ".m2ts", ".m4v", ".mjpeg"),
    *(".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".ts", ".webm", ".wmv"),
}


def track(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="INPUT",
            help="A video, a folder of frames, a detections file, a folder of "
            "<sequence>/det/det.txt, or one of <sequence>.txt.",
        ),
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", help="The file to write or, for a folder of sequences, the folder."
        ),
    ],
    model: Annotated[
        str,
        typer.Option(
            help="default, dancetrack, sportsmot or mot17; the classical sort, bytetrack, ocsort, "
            "botsort or, on video, deepsort; or a job's folder."
        ),
    ] = "default",
    fps: Annotated[
        float | None,
        typer.Option(help="Frames a second. Without it: the video's or seqinfo.ini's, or else 30."),
    ] = None,
    repair_ids: Annotated[
        bool, typer.Option("--repair-ids", help="Offline: join tracks that a gap has broken.")
    ] = False,
    fill_gaps: Annotated[
        bool, typer.Option("--fill-gaps", help="Offline: interpolate boxes through short gaps.")
    ] = False,
    detector: Annotated[
        str | None,
        typer.Option(
            help="Video: a Hugging Face model, a YOLOX .pth, a YOLOv8-style .onnx, or a .txt of "
            "detections. Without it: facebook/detr-resnet-50."
        ),
    ] = None,
    classes: Annotated[
        str | None, typer.Option(help="Video: the classes to track, such as person,car or 0,2.")
    ] = None,
    camera: Annotated[
        Literal["flow", "ecc"] | None,
        typer.Option(help="Video: estimate the camera's motion, and compensate for it."),
    ] = None,
    max_frames: Annotated[
        int | None, typer.Option(min=1, help="Video: stop after this many frames.")
    ] = None,
    render: Annotated[
        Path | None, typer.Option(help="Video: also write a video with the tracks drawn on it.")
    ] = None,
    save_detections: Annotated[
        Path | None,
        typer.Option(help="Video: also write the detector's boxes, to track again or fine-tune."),
    ] = None,
) -> None:
    """Track a video or detections, and write MOTChallenge files.

    Rows are: frame, id (ignored), left, top, width, height, score. Tracking is online unless an
    offline option is given.

    Example: spikingmot track det.txt -o tracks.txt --fps 25

    Example: spikingmot track video.mp4 -o tracks.txt --classes person --render out.mp4
    """
    from spikingmot.cli.track_files import Settings, track_files

    settings = Settings(model, fps, repair_ids, fill_gaps)
    if detector or _is_footage(source):
        from spikingmot.cli.track_video import VideoSettings, track_video

        options = VideoSettings(detector, classes, camera, max_frames, render, save_detections)
        track_video(source, output, settings, options)
    elif classes or camera or max_frames or render or save_detections:
        raise typer.BadParameter(
            "--save-detections, --classes, --camera, --max-frames and --render need footage, and "
            f"{source} is taken for detections. If it is a video or has frames, add --detector."
        )
    else:
        track_files(source, output, settings)


def _is_footage(source: Path) -> bool:
    """A video, a folder that is mostly images, or a sequence with images and no detections."""
    from spikingmot.data.layout import list_images, read_info

    if not source.is_dir():
        return source.suffix.lower() in VIDEO_SUFFIXES
    if (source / "det").is_dir() or (source / "det.txt").is_file():
        return False
    images = list_images(source / read_info(source).image_folder) or list_images(source)
    tables = [*source.glob("*.txt"), *source.glob("*/det")]
    return len(images) > 1 and len(images) >= len(tables)
