"""`spikingmot pack`."""

from pathlib import Path
from typing import Annotated

import typer

from spikingmot.cli.terminal import check_outputs, progress, say


def pack(
    tracks: Annotated[Path, typer.Argument(metavar="TRACKS", help="A folder of <sequence>.txt.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The zip file to write.")],
    annotations: Annotated[
        Path | None,
        typer.Option(help="SeaDronesSee only: the split's JSON file, which numbers the frames."),
    ] = None,
) -> None:
    """Check tracks, and zip them for a benchmark's evaluation server.

    The files' names tell the benchmark: DanceTrack, SportsMOT, MOT17 or SeaDronesSee.

    Example: spikingmot pack tracks/ -o tracker.zip
    """
    from spikingmot.data.layout import find_tables
    from spikingmot.data.submission import write_submission

    files = find_tables(tracks, "det")
    check_outputs([output], [*files.values(), *([annotations] if annotations else [])])
    with progress("Packing", None):
        benchmark = write_submission(output, files, annotations)
    say(f"Wrote {output}: {len(files)} sequences for {benchmark}.")
