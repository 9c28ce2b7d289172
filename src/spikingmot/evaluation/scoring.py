"""HOTA, CLEAR and identity metrics by TrackEval, on tables in memory."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from trackeval.datasets import MotChallenge2DBox
from trackeval.metrics import CLEAR, HOTA, Identity

from spikingmot.arrays import Floats, Ints, kernel
from spikingmot.boxes import iou, overlapping_pairs
from spikingmot.data.mot_format import check_identities
from spikingmot.data.sequence import BoxTable, Sequence
from spikingmot.errors import InputError

MAX_IDENTITIES = 10_000  # of truth and tracks together: TrackEval's memory grows with its square

_PERCENTAGES = ("HOTA", "DetA", "AssA", "MOTA", "MOTP", "IDF1")
_DISTRACTORS = {"person_on_vehicle": 2, "static_person": 7, "distractor": 8, "reflection": 12}
_OTHER_CLASS = 3
_BOXES_PER_STACK = 64  # beyond this, larger assignments cost more than fewer frames save

_HOTA = HOTA()
_METRICS = (_HOTA, CLEAR({"PRINT_CONFIG": False}), Identity({"PRINT_CONFIG": False}))

Result = dict[str, Any]


@dataclass(frozen=True)
class Scores:
    """TrackEval's results for each sequence, by name."""

    results: dict[str, Result]

    def summary(self, names: Iterable[str] | None = None) -> dict[str, float]:
        """HOTA, DetA, AssA, MOTA, MOTP and IDF1 in percent, and IDSW, over `names` or all."""
        chosen = self.results if names is None else {name: self.results[name] for name in names}
        if not chosen:
            raise InputError("There are no sequences to score.")
        pooled = {k: v for metric in _METRICS for k, v in metric.combine_sequences(chosen).items()}
        percentages = {name: 100 * float(np.mean(pooled[name])) for name in _PERCENTAGES}
        return percentages | {"IDSW": int(pooled["IDSW"])}

    def as_metrics(self) -> dict[str, Any]:
        """The form of `metrics.json`. A sequence's `counts` add up over sequences."""
        sequences = {
            name: {**self.summary([name]), "counts": _counts(result)}
            for name, result in self.results.items()
        }
        return {**self.summary(), "sequences": sequences}


class Scorer:
    """Scores any number of runs on the same sequences, with MOT17's preprocessing."""

    def __init__(self, sequences: Iterable[Sequence]) -> None:
        self.sequences = list(sequences)
        self._objects = [sequence.objects for sequence in self.sequences]

    def score(self, tracks: list[BoxTable]) -> Scores:
        """Score one table of tracks for each sequence."""
        results = {}
        for sequence, pair in zip(self.sequences, self._pairs(tracks), strict=True):
            data = _metric_input([pair])
            results[sequence.name] = {
                k: v for metric in _METRICS for k, v in metric.eval_sequence(data).items()
            }
        return Scores(results)

    def hota(self, tracks: list[BoxTable]) -> float:
        """The overall HOTA alone, equal to that of `score` and several times faster.

        TrackEval's time goes by the frame, so sequences are scored side by side in shared frames.
        """
        stacks: list[list[tuple[BoxTable, BoxTable]]] = []
        room = 0.0
        for pair in sorted(self._pairs(tracks), key=lambda pair: pair[0].frames.max(initial=0)):
            crowd = max(len(table) / table.frames.max(initial=1) for table in pair)
            if crowd >= room:
                stacks.append([])
                room = _BOXES_PER_STACK
            stacks[-1].append(pair)
            room -= crowd
        results = {n: _HOTA.eval_sequence(_metric_input(stack)) for n, stack in enumerate(stacks)}
        return 100 * float(_HOTA.combine_sequences(results)["HOTA"].mean())

    def _pairs(self, tracks: list[BoxTable]) -> list[tuple[BoxTable, BoxTable]]:
        pairs = []
        for sequence, objects, table in zip(self.sequences, self._objects, tracks, strict=True):
            check_identities(table, sequence.name)
            if len(np.unique(objects.ids)) + len(np.unique(table.ids)) > MAX_IDENTITIES:
                raise InputError(
                    f"{sequence.name} is over the limit of {MAX_IDENTITIES:,} identities, in its "
                    "ground truth and tracks together. Score it in parts."
                )
            pairs.append((objects, without_distractors(sequence.truth, table)))
        return pairs


def without_distractors(truth: BoxTable, tracks: BoxTable) -> BoxTable:
    """Drop the boxes that TrackEval forgives, since they cover a reflection, a poster or such."""
    distractors = truth[np.isin(truth.classes, list(_DISTRACTORS.values()))]
    if not len(distractors):
        return tracks
    near, _ = overlapping_pairs(tracks.boxes, tracks.frames, distractors.boxes, distractors.frames)
    frames = np.unique(tracks.frames[near])
    rows = _split(np.arange(len(tracks)), tracks, frames)
    known = np.isin(truth.classes, [1, *_DISTRACTORS.values()])
    raw = {
        "seq": "",
        "num_timesteps": len(frames),
        "gt_ids": [np.arange(len(part)) for part in _split(truth.ids, truth, frames)],
        "gt_dets": _split(truth.boxes, truth, frames),
        "gt_classes": _split(np.where(known, truth.classes, _OTHER_CLASS), truth, frames),
        "gt_extras": [{"zero_marked": part} for part in _split(truth.scores, truth, frames)],
        "tracker_ids": rows,
        "tracker_dets": _split(tracks.boxes, tracks, frames),
        "tracker_classes": [np.ones_like(part) for part in rows],
        "tracker_confidences": rows,  # passed through, so they tell which rows are left
        "similarity_scores": _Overlaps(_in_lane(truth, 0), _in_lane(tracks, 0), frames),
    }
    left = _Preprocessor().get_preprocessed_seq_data(raw, "pedestrian")["tracker_confidences"]
    kept = ~np.isin(tracks.frames, frames)
    kept[[row for part in left for row in part.tolist()]] = True
    return tracks[kept]


class _Preprocessor(MotChallenge2DBox):
    """TrackEval's MOT17 dataset, without the constructor that demands a folder of files."""

    def __init__(self) -> None:
        self.benchmark, self.do_preproc = "MOT17", True
        self.class_name_to_class_id = {"pedestrian": 1, **_DISTRACTORS}
        self.valid_class_numbers = [_OTHER_CLASS, *self.class_name_to_class_id.values()]


class _Overlaps:
    """Each frame's IoU matrix, made when TrackEval asks for it, so that memory stays small."""

    def __init__(self, truth: BoxTable, tracks: BoxTable, frames: Ints) -> None:
        self._arrays = (truth.boxes, truth.classes, tracks.boxes, tracks.classes)
        self._spans = np.hstack([_spans(truth, frames), _spans(tracks, frames)])

    def __getitem__(self, step: int) -> Floats:
        return _overlap_matrix(*self._arrays, self._spans, step)


@kernel
def _overlap_matrix(
    a: Floats, lanes_a: Ints, b: Floats, lanes_b: Ints, spans: Ints, step: int
) -> Floats:
    start_a, stop_a, start_b, stop_b = spans[step]
    matrix = np.zeros((stop_a - start_a, stop_b - start_b))
    for i in range(start_a, stop_a):
        for j in range(start_b, stop_b):
            if lanes_a[i] == lanes_b[j]:
                matrix[i - start_a, j - start_b] = iou(a, i, b, j)
    return matrix


def _in_lane(table: BoxTable, lane: int) -> BoxTable:
    """Put a lane in place of the classes. Boxes of different lanes never overlap."""
    return replace(table, classes=np.full(len(table), lane))


def _stack(tables: Iterable[BoxTable]) -> tuple[BoxTable, int]:
    """The tables in one, a lane each, with ids that count from 0; and the number of ids."""
    parts, count = [], 0
    for lane, table in enumerate(tables):
        identities, ranks = np.unique(table.ids, return_inverse=True)
        parts.append(replace(_in_lane(table, lane), ids=count + ranks))
        count += len(identities)
    return BoxTable.merge(parts), count


def _spans(table: BoxTable, frames: Ints) -> Ints:
    return np.searchsorted(table.frames, np.column_stack([frames, frames + 1]))


def _split(column: Floats | Ints, table: BoxTable, frames: Ints) -> list[Any]:
    return [column[start:stop] for start, stop in _spans(table, frames).tolist()]


def _metric_input(pairs: list[tuple[BoxTable, BoxTable]]) -> dict[str, Any]:
    """What TrackEval's metrics read. Frames without a box change no figure, and are left out."""
    truth, truth_identities = _stack(pair[0] for pair in pairs)
    tracks, track_identities = _stack(pair[1] for pair in pairs)
    frames = np.union1d(truth.frames, tracks.frames)
    return {
        "num_timesteps": len(frames),
        "num_gt_dets": len(truth),
        "num_gt_ids": truth_identities,
        "gt_ids": _split(truth.ids, truth, frames),
        "num_tracker_dets": len(tracks),
        "num_tracker_ids": track_identities,
        "tracker_ids": _split(tracks.ids, tracks, frames),
        "similarity_scores": _Overlaps(truth, tracks, frames),
    }


def _counts(result: Result) -> dict[str, Any]:
    """Sums from which every figure follows. The two lists go by HOTA's 19 overlap thresholds."""
    return {
        "truth_boxes": int(result["CLR_TP"] + result["CLR_FN"]),
        "track_boxes": int(result["CLR_TP"] + result["CLR_FP"]),
        "HOTA_TP": result["HOTA_TP"].astype(int).tolist(),
        "AssA_sum": (result["AssA"] * result["HOTA_TP"]).round(2).tolist(),
        "CLR_TP": int(result["CLR_TP"]),
        "MOTP_sum": round(float(result["MOTP_sum"]), 2),
        "IDTP": int(result["IDTP"]),
        "IDSW": int(result["IDSW"]),
    }
