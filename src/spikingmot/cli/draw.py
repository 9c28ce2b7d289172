"""`spikingmot draw`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spikingmot.cli.terminal import check_outputs, progress, say
from spikingmot.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

PICTURES, ANIMATIONS = (".png", ".jpg", ".jpeg"), (".gif", ".webp")
DEFAULT_ANIMATION_FRAMES = 300
MAX_ANIMATION_PIXELS = 500_000_000  # over all frames, which Pillow holds in memory


def draw(
    source: Annotated[
        Path, typer.Argument(metavar="TRACKS", help="A file of tracks, ground truth or detections.")
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", help="A picture (.png, .jpg) or an animation (.gif, .webp)."
        ),
    ],
    frames: Annotated[
        Path | None,
        typer.Option(help="The video's images, or a sequence's folder. Without it: a dark ground."),
    ] = None,
    start: Annotated[int | None, typer.Option(min=0, help="The first frame to show.")] = None,
    stop: Annotated[
        int | None,
        typer.Option(min=0, help="The last frame. Without it, an animation shows 300 frames."),
    ] = None,
    width: Annotated[int, typer.Option(min=64, max=8192, help="The most pixels across.")] = 960,
    fps: Annotated[
        float | None,
        typer.Option(
            min=0.1, max=1000, help="Frames a second. Without it: seqinfo.ini's, or else 30."
        ),
    ] = None,
) -> None:
    """Draw tracks as a picture of their paths, or as an animation.

    Example: spikingmot draw tracks.txt -o tracks.gif --frames clip/img1 --start 100 --stop 200
    """
    from spikingmot.data import layout
    from spikingmot.data.mot_format import read_table
    from spikingmot.reporting.drawing import Canvas, draw_frame, save_animation, save_picture

    if output.suffix.lower() not in PICTURES + ANIMATIONS:
        raise InputError(f"{output} must end in one of {', '.join(PICTURES + ANIMATIONS)}.")
    animated = output.suffix.lower() in ANIMATIONS
    info = layout.read_info(frames or layout.sequence_folder(source))
    images = layout.find_images(frames) if frames else ()
    check_outputs([output], [source, *images])

    tracks = read_table(source)
    if not len(tracks):
        raise InputError(f"{source} has no boxes to draw.")
    opening, ending = tracks.frames[[0, -1]].tolist()
    first = opening if start is None else start
    last = ending if stop is None else min(stop, ending)
    if animated and stop is None:
        last = min(last, first + DEFAULT_ANIMATION_FRAMES - 1)
    shown = tracks[(tracks.frames >= first) & (tracks.frames <= last)]
    if not len(shown):
        raise InputError(f"{source} has no box in those frames. Its own are {opening} to {ending}.")
    first_image = min(opening, 1)  # tracks may count from 0
    first = max(first, first_image)
    if images and last - first_image >= len(images):
        raise InputError(f"{frames} has {len(images)} images, but the tracks reach frame {last}.")

    blank = Canvas.around(shown.boxes, width)

    def canvas_at(frame: int) -> Canvas:
        return Canvas.of_frame(images[frame - first_image], width) if images else blank.copy()

    canvas, count = canvas_at(last), last - first + 1
    if not animated:
        canvas.paths(shown)
        save_picture(output, draw_frame(canvas, shown, last, trail=1))
    elif count > (
        most := MAX_ANIMATION_PIXELS // max(canvas.image.width * canvas.image.height, 10**5)
    ):
        raise InputError(
            f"At this size an animation holds {most:,} frames. Lower --stop or --width."
        )
    else:
        rate = fps or info.fps or layout.DEFAULT_FPS
        with progress("Drawing", count) as advance:

            def picture(frame: int) -> "Image":
                advance()
                return draw_frame(canvas_at(frame), tracks, frame, trail=round(rate) + 1)

            save_animation(output, map(picture, range(first, last + 1)), rate)
    say(f"Wrote {output}: frames {first} to {last}, of {opening} to {ending}.")
