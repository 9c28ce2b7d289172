"""Each classical rule on a scene that it alone decides, and whole trackers against a peer."""

from dataclasses import replace

import numpy as np
import pytest
import supervision as sv
import trackers

from spikingmot.data.sequence import BoxTable
from spikingmot.data.synthetic import Synthetic
from spikingmot.detectors.files import DetectionFiles
from spikingmot.evaluation.scoring import Scorer
from spikingmot.experiment.config import build, compose, plain
from spikingmot.predictors.kalman import KalmanPredictor
from spikingmot.predictors.still import NoMotion
from spikingmot.tracking import classical
from spikingmot.tracking.batch import track_sequences
from spikingmot.tracking.life_cycle import LifeCycle
from spikingmot.tracking.loop import TrackingLoop
from spikingmot.tracking.model import load_model
from spikingmot.tracking.scores import rescale
from spikingmot.tracking.tracks import Detections


def play(association, *frames, predictor=None, fps=10):
    """The ids of each frame. A frame lists the left edge and score of boxes 100 wide and high."""
    loop, ids = TrackingLoop(predictor or NoMotion(), association, np.array([fps], float)), []
    for frame in frames:
        lefts, scores = np.array(frame, float).reshape(-1, 2).T.copy()
        zeros = np.zeros(len(lefts), int)
        boxes = np.stack([lefts, zeros, lefts + 100, zeros + 100], axis=1)
        ids.append(loop.step(Detections(boxes, scores, zeros, zeros)).tolist())
    return ids


def test_a_low_score_keeps_an_active_track_but_finds_no_lost_one():
    high, low = [(0, 0.9)], [(0, 0.3)]
    assert play(classical.bytetrack(), high, low, [], low, high) == [[1], [1], [], [-1], [1]]


def test_an_id_is_harder_to_earn_than_to_keep():
    rules = LifeCycle(birth_score=0.2, confirm_hits=1, report_score=0.4, confirm_score=0.6)
    frames = [[(0, score)] for score in (0.3, 0.5, 0.7, 0.5, 0.3)]
    ids = play(replace(classical.sort(), life_cycle=rules), *frames)
    assert ids == [[-1], [-1], [1], [1], [-1]]


def test_a_later_track_needs_an_unbroken_run_of_hits():
    one, two = [(0, 0.9)], [(0, 0.9), (500, 0.9)]
    ids = play(classical.sort(), one, two, two, one, two, two, two)
    assert [frame[-1] for frame in ids] == [1, -1, -1, 1, -1, -1, 2]


@pytest.mark.parametrize(("fps", "misses", "found"), [(10, 10, 1), (10, 11, -1), (20, 20, 1)])
def test_a_lost_track_lasts_its_seconds(fps, misses, found):
    box = [(0, 0.9)]
    assert play(classical.bytetrack(), box, *[[]] * misses, box, fps=fps)[-1] == [found]


def test_patching_serves_active_tracks_before_lost_ones():
    frames = [(0, 0.9), (40, 0.9)], [(0, 0.9)], [(30, 0.9)]  # the last is nearer the lost track
    assert play(classical.patching(), *frames)[-1] == [1]
    assert play(classical.bytetrack(), *frames)[-1] == [2]


def test_weighing_height_prefers_the_box_that_stands_as_tall():
    # The IoUs are 0.5 and 0.55. Weighed by height, they are 0.5 and 0.55².
    narrow, short, zeros = [0.0, 0, 50, 100], [0.0, 45, 100, 100], np.zeros(2, int)
    for weigh_height, expected in ((False, [-1, 1]), (True, [1, -1])):
        rules = classical.bytetrack(weigh_height=weigh_height)
        loop = TrackingLoop(NoMotion(), rules, np.array([10.0]))
        loop.step(Detections(np.array([[0.0, 0, 100, 100]]), np.ones(1), zeros[:1], zeros[:1]))
        ids = loop.step(Detections(np.array([narrow, short]), np.ones(2), zeros, zeros))
        assert ids.tolist() == expected


def test_ocsort_prefers_the_box_that_keeps_the_direction():
    frames = [(18, 0.9)], [(19, 0.9)], [(20, 0.9)], [(11, 0.9), (30, 0.9)]
    assert play(classical.ocsort(), *frames)[-1] == [-1, 1]
    assert play(classical.ocsort(direction_weight=0), *frames)[-1] == [1, -1]


def test_ocsort_finds_a_track_that_stopped_while_hidden():
    frames = *([(30 * frame, 0.9)] for frame in range(5)), *[[]] * 6, [(120, 0.9)]
    assert play(classical.ocsort(), *frames, predictor=KalmanPredictor("xysr"))[-1] == [1]
    assert play(classical.sort(), *frames, predictor=KalmanPredictor("xysr"))[-1] == [-1]


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ([0.9, 0.3], [0.9, 0.3]),
        ([0.5, 0.25], [0.85, 0.425]),
        ([80, 20], [1, 0.25]),
        ([-1, -1], [1, 1]),
        ([0.05], [0.17]),
        ([2.0, -0.4, np.nan], [1, 0, 0]),
    ],
)
def test_scores_are_rescaled_by_hand(scores, expected):
    rescaled = rescale(np.array(scores, float), np.zeros(len(scores), int), np.zeros(1))
    assert rescaled == pytest.approx(expected)


PEERS = {
    "sort": ("kalman_corners", trackers.SORTTracker),
    "bytetrack": ("kalman_corners", trackers.ByteTrackTracker),
    "ocsort": ("kalman_ocsort", trackers.OCSORTTracker),
    "botsort": ("kalman_botsort", trackers.BoTSORTTracker),
}


@pytest.mark.parametrize("name", PEERS)
def test_a_named_tracker_is_the_one_that_the_configs_give(name):
    cfg = compose([f"predictor={PEERS[name][0]}", f"association={name}"])
    assert load_model(name) == tuple(build(plain(cfg[p]), p) for p in ("predictor", "association"))


@pytest.mark.parametrize("name", PEERS)
def test_it_scores_as_well_as_roboflows(name):
    dataset = Synthetic(val_scenes=3, length=200)
    sequences, detections = dataset.sequences("val"), DetectionFiles().detect(dataset, "val")
    theirs = []
    for sequence, table in zip(sequences, detections, strict=True):
        peer, rows = PEERS[name][1](frame_rate=sequence.fps), []
        for frame in range(1, sequence.length + 1):
            seen = table[table.frames == frame]
            found = peer.update(sv.Detections(seen.boxes, confidence=seen.scores))
            found = found[found.tracker_id >= 0]
            rows.append(BoxTable.build([frame] * len(found), found.xyxy, found.tracker_id))
        theirs.append(BoxTable.merge(rows))
    scorer = Scorer(sequences)
    ours = track_sequences(*load_model(name), sequences, detections)
    assert scorer.hota(ours) > scorer.hota(theirs) - 0.7
