"""The work of `spikingmot track` on files of detections."""

import logging
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from spikingmot.cli.terminal import check_outputs, progress, say
from spikingmot.data.atomic import atomic_path
from spikingmot.data.layout import DEFAULT_FPS, find_tables, read_info, sequence_folder
from spikingmot.data.mot_format import read_table, write_table
from spikingmot.data.sequence import BoxTable
from spikingmot.errors import InputError
from spikingmot.tracking import offline
from spikingmot.tracking.tracker import Tracker, track_table

ENOUGH_FRAMES = 10  # to tell a pattern from chance
FEW_TRACKED = 0.05  # of the boxes

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Settings:
    """The options that hold for any kind of input."""

    model: str
    fps: float | None
    repair_ids: bool
    fill_gaps: bool

    def tracker(self, own_fps: float) -> Tracker:
        """A tracker for a video whose own frame rate is `own_fps`, or 0 if that is unknown."""
        return Tracker(self.model, (own_fps or DEFAULT_FPS) if self.fps is None else self.fps)

    def finish(self, tracks: BoxTable, fps: float) -> BoxTable:
        """Apply the offline steps that were asked for."""
        return offline.finish(tracks, fps, self.repair_ids, self.fill_gaps)

    def report(self, output: Path, tracks: int, boxes: int) -> None:
        kind = "offline" if self.repair_ids or self.fill_gaps else "online"
        say(f"Wrote {output}: {tracks:,} tracks, {boxes:,} boxes ({self.model}, {kind}).")


def track_files(source: Path, output: Path, settings: Settings) -> None:
    """Every input is read before any is tracked, and the outputs appear together or not at all."""
    files = _sources_by_output(source, output)
    check_outputs(files, files.values())
    rates = [read_info(sequence_folder(file)).fps for file in files.values()]
    trackers = {rate: settings.tracker(rate) for rate in set(rates)}
    tables = [read_table(file) for file in files.values()]

    track_count = box_count = 0
    frames = sum(len(np.unique(table.frames)) for table in tables)
    with progress("Tracking", frames) as advance, ExitStack() as pending:
        for target, detections, rate in zip(files, tables, rates, strict=True):
            tracker = trackers[rate]
            tracker.reset()
            tracks = settings.finish(track_table(tracker, detections, advance), tracker.fps)
            _warn_if_odd(files[target], detections, tracks)
            write_table(pending.enter_context(atomic_path(target)), tracks)
            track_count += len(np.unique(tracks.ids))
            box_count += len(tracks)
    settings.report(output, track_count, box_count)


def _sources_by_output(source: Path, output: Path) -> dict[Path, Path]:
    if not source.is_dir():
        return {output: source}
    found = find_tables(source, "det")
    if output.suffix.lower() not in (".txt", ".csv") or output.is_dir():
        return {output / f"{name}.txt": file for name, file in found.items()}
    if len(found) > 1:
        raise InputError(
            f"{source} holds {len(found)} sequences, so -o must name a folder, not {output}."
        )
    return {output: found.popitem()[1]}


def _warn_if_odd(file: Path, detections: BoxTable, tracks: BoxTable) -> None:
    """Name the usual causes of a result that is empty or in shreds."""
    frames = np.unique(detections.frames)
    if len(frames) > ENOUGH_FRAMES and (stride := np.gcd.reduce(np.diff(frames))) > 1:
        log.warning(
            f"{file} has boxes in only one frame in {stride}, and the others count as empty. If "
            f"they were skipped, number the frames 1, 2, 3 and divide --fps by {stride}."
        )
    elif len(detections) and not len(tracks):
        log.warning(f"{file}: no track was found. Check the scores and the frame numbers.")
    elif len(tracks) < FEW_TRACKED * len(detections):
        log.warning(
            f"{file}: only {len(tracks):,} of {len(detections):,} boxes got an id. Scores are "
            f"judged against the highest, {detections.scores.max():.3g}: should it be so high?"
        )
    elif len(frames) > ENOUGH_FRAMES and len(tracks) < 1.5 * len(np.unique(tracks.ids)):
        log.warning(
            f"{file}: most tracks last one frame. Check that the columns are frame, id, left, top, "
            "width, height, score, class."
        )
