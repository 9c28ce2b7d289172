"""A self-contained page that shows where a run's HOTA went, and its worst changes of id."""

import base64
import io
from pathlib import Path

import jinja2
import numpy as np

from spikingmot.data.atomic import atomic_path
from spikingmot.data.sequence import BoxTable, Sequence
from spikingmot.evaluation.causes import CAUSES, Diagnosis, Moment
from spikingmot.reporting.drawing import Canvas

MOMENTS_SHOWN = 8
_PANEL_WIDTH = 240
_LEAD_SECONDS = 0.5


def write_error_report(
    path: Path, diagnosis: Diagnosis, sequences: list[Sequence], tracks: list[BoxTable]
) -> None:
    by_name = {s.name: (s, table) for s, table in zip(sequences, tracks, strict=True)}
    shown: list[Moment] = []
    for moment in diagnosis.moments:
        fps = by_name[moment.sequence][0].fps
        if len(shown) < MOMENTS_SHOWN and not any(_same_event(moment, m, fps) for m in shown):
            shown.append(moment)
    template = Path(__file__).with_name("error_report.html").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True).render(
        diagnosis=diagnosis,
        causes=CAUSES,
        largest=max(*diagnosis.lost.values(), 0.01),
        moments=[
            (m, m.frame + by_name[m.sequence][0].first_frame - 1, _panels(m, *by_name[m.sequence]))
            for m in shown
        ],
    )
    with atomic_path(path) as temporary:
        temporary.write_text(page, encoding="utf-8")


def _same_event(a: Moment, b: Moment, fps: float) -> bool:
    """A swap changes the ids of two objects, and is shown once."""
    shared = {a.old_id, a.new_id} & {b.old_id, b.new_id}
    return a.sequence == b.sequence and abs(a.frame - b.frame) <= fps and bool(shared)


def _panels(moment: Moment, sequence: Sequence, tracks: BoxTable) -> list[str]:
    """Four pictures in base 64: two under the old id, and two under the new."""
    lead = min(round(_LEAD_SECONDS * sequence.fps), moment.weight - 1)
    frames = [moment.last_frame - lead, moment.last_frame, moment.frame, moment.frame + lead]
    truth = sequence.objects[np.isin(sequence.objects.frames, frames)]
    tracks = tracks[
        np.isin(tracks.frames, frames) & np.isin(tracks.ids, [moment.old_id, moment.new_id])
    ]
    subject = truth[truth.ids == moment.truth_id]
    blank = Canvas.around(np.vstack([subject.boxes, tracks.boxes]), _PANEL_WIDTH)
    panels = []
    for frame in frames:
        canvas, encoded = blank.copy(), io.BytesIO()
        canvas.outlines(truth.boxes[truth.frames == frame], "dimgrey")
        canvas.boxes(tracks[tracks.frames == frame])
        canvas.outlines(subject.boxes[subject.frames == frame], "white")
        canvas.caption(f"frame {frame + sequence.first_frame - 1}")
        canvas.image.save(encoded, "png")
        panels.append(base64.b64encode(encoded.getvalue()).decode())
    return panels
