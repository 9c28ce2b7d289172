"""Each library's trackers behind one interface. A library is imported only when it is asked for.

Inputs are put in the library's own form beforehand and ids are read afterwards, so that only its
`update` is timed.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

ROBOFLOW = {
    "sort": "SORTTracker",
    "bytetrack": "ByteTrackTracker",
    "ocsort": "OCSORTTracker",
    "botsort": "BoTSORTTracker",
    "cbiou": "CBIoUTracker",
}


class Contender(NamedTuple):
    update: Callable[..., Any]
    arguments: Callable[[np.ndarray, np.ndarray], tuple[Any, ...]]
    tracks: Callable[[Any, np.ndarray], tuple[Any, Any]]  # ids and boxes, from a result


def start(name: str, fps: float) -> Contender:
    """`name` is `<library> <tracker>`. Every tracker has its defaults, and is told `fps`."""
    library, tracker = name.split()
    return {"ours": _ours, "roboflow": _roboflow, "trackforge": _trackforge}[library](tracker, fps)


def _ours(model: str, fps: float) -> Contender:
    import spikingmot

    return Contender(spikingmot.Tracker(model, fps).update, lambda *a: a, lambda *a: a)


def _roboflow(tracker: str, fps: float) -> Contender:
    import supervision
    import trackers

    options = {"enable_cmc": False} if tracker == "botsort" else {}  # it would need the images
    return Contender(
        getattr(trackers, ROBOFLOW[tracker])(frame_rate=fps, **options).update,
        lambda boxes, scores: (supervision.Detections(boxes, confidence=scores),),
        lambda result, _: (result.tracker_id, result.xyxy),
    )


def _trackforge(tracker: str, fps: float) -> Contender:
    import trackforge

    def arguments(boxes: np.ndarray, scores: np.ndarray) -> tuple[Any]:
        ltwh = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]]).tolist()
        return ([(box, score, 0) for box, score in zip(ltwh, scores.tolist(), strict=True)],)

    def tracks(result: list[Any], _: np.ndarray) -> tuple[Any, Any]:
        ltwh = np.reshape([track[1] for track in result], (-1, 4))
        return [track[0] for track in result], np.hstack([ltwh[:, :2], ltwh[:, :2] + ltwh[:, 2:]])

    return Contender(getattr(trackforge, tracker.upper())().update, arguments, tracks)
