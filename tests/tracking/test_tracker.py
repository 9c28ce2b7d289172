import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest
import supervision as sv
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from spikingmot import InputError, Tracker
from spikingmot.data.synthetic import generate_scene, noisy_detections
from spikingmot.evaluation.scoring import Scorer
from spikingmot.tracking.batch import track_sequences
from spikingmot.tracking.model import SHIPPED, load_model
from spikingmot.tracking.tracker import track_table

A, B = [100, 100, 150, 200], [400, 100, 450, 200]
CLASSICAL = ("sort", "bytetrack", "ocsort", "botsort")
every_model = pytest.mark.parametrize("model", [*SHIPPED, *CLASSICAL])
both_kinds = pytest.mark.parametrize("model", ["default", "bytetrack"])


def feed(tracker, boxes, frames=10, score=0.9, **options):
    """The last ids after showing `boxes` for some frames."""
    for _ in range(frames):
        ids = tracker.update(boxes, [score] * len(boxes), **options)
    return ids.tolist()


def footage(seed, objects=8, length=60):
    table = noisy_detections(generate_scene(seed, objects, length), seed)
    frames = [table[table.frames == frame] for frame in range(1, length + 1)]
    return [(frame.boxes, frame.scores) for frame in frames]


def run(tracker, frames):
    return [tracker.update(*frame).tolist() for frame in frames]


@every_model
def test_ids_follow_the_boxes_in_input_order_from_the_first_frame(model):
    tracker = Tracker(model)
    for frame in range(10):
        order = slice(None, None, -1 if frame % 2 else 1)
        assert feed(tracker, [A, B][order], 1) == [1, 2][order]


@every_model
@pytest.mark.parametrize("skip", [False, True], ids=["empty calls", "frame number"])
def test_time_passes_on_empty_frames(model, skip):
    tracker = Tracker(model)
    assert feed(tracker, [A]) == [1]
    if skip:
        feed(tracker, [A], 1, frame=1011)
    else:
        feed(tracker, [], 1000)
    assert feed(tracker, [A]) == [2]


@both_kinds
def test_a_frame_number_of_a_billion_does_not_hang(model):
    tracker = Tracker(model)
    feed(tracker, [A])
    feed(tracker, [A], 1, frame=10**9)
    assert feed(tracker, [A]) == [2]


@every_model
def test_a_track_survives_dropped_frames(model):
    tracker = Tracker(model)
    for frame in [*range(1, 21), 27]:
        assert feed(tracker, [np.add(A, [10 * frame, 0] * 2)], 1, frame=frame) == [1]


@pytest.mark.parametrize("model", SHIPPED)
@pytest.mark.parametrize("score", [0.9, None])
@pytest.mark.parametrize("onlookers", [[], [[x, 400, x + 50, 500] for x in (100, 300, 500)]])
def test_an_object_in_the_open_keeps_its_id_at_any_steady_speed(model, score, onlookers):
    for speed, gap in product((0, 5, 10, 20), (0, 3, 6, 12)):
        tracker = Tracker(model)
        for frame in [*range(1, 21), *range(21 + gap, 31 + gap)]:
            boxes = [np.add(A, [speed * frame, 0] * 2), *onlookers]
            ids = tracker.update(boxes, score and [score] * len(boxes), frame=frame)
            assert ids[0] == 1, (speed, gap, frame)


@both_kinds
def test_skipping_frames_equals_empty_calls(model):
    frames, calls, skips = footage(0), Tracker(model), Tracker(model)
    for number, frame in enumerate(frames):
        if number % 20 in (5, 6, 7, 13):
            calls.update([], [])
        else:
            assert skips.update(*frame, frame=number).tolist() == calls.update(*frame).tolist()


@both_kinds
@pytest.mark.parametrize("nothing", [[], np.empty(0), np.empty((0, 4)), torch.empty(0, 4)])
def test_empty_input_gives_an_empty_integer_array(model, nothing):
    tracker = Tracker(model)
    for _ in range(2):
        ids = tracker.update(nothing, [], [])
        assert (ids.shape, ids.dtype) == ((0,), np.int64)
        assert feed(tracker, [A], 3) == [1]


@every_model
@pytest.mark.parametrize(
    "bad", [[120, 100, 120, 200], [140, 100, 110, 200], [np.nan, 100, 150, 200], [0, 0, np.inf, 9]]
)
def test_a_degenerate_box_gets_no_id_and_changes_nothing(model, bad):
    tracker = Tracker(model)
    for _ in range(5):
        assert feed(tracker, [A, bad, B], 1) == [1, -1, 2]


@every_model
def test_a_track_keeps_its_class(model):
    tracker = Tracker(model)
    assert feed(tracker, [A], classes=[0]) == [1]
    later = [feed(tracker, [A], 1, classes=[1])[0] for _ in range(10)]
    assert 1 not in later
    assert later[-1] == 2


@every_model
@pytest.mark.parametrize("score", [-1, 0, 1, 90, 0.55, 0.3])
def test_scores_on_any_scale_give_tracks(model, score):
    assert feed(Tracker(model), [A, B], score=score) == [1, 2]


@both_kinds
def test_a_faint_box_beside_confident_ones_starts_no_track(model):
    tracker = Tracker(model)
    for _ in range(10):
        assert tracker.update([A, B], [0.9, 0.1]).tolist() == [1, -1]


def test_boxes_that_never_start_a_track_are_reported():
    with pytest.warns(UserWarning, match="no track.*0.01"):
        feed(Tracker("bytetrack"), [A], 30, score=0.01)


def test_width_and_height_in_place_of_corners_are_named():
    with pytest.warns(UserWarning, match="left, top, width, height"):
        assert feed(Tracker(), [[100, 100, 50, 100], [400, 100, 50, 100]], 1) == [-1, -1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"boxes_xyxy": A}, r"shape \(n, 4\)"),
        ({"boxes_xyxy": [[*A, 0.9]]}, r"not \(1, 5\)"),
        ({"boxes_xyxy": [A, B[:3]]}, "array of numbers"),
        ({"boxes_xyxy": [A] * 5001}, "limit of 5,000"),
        ({"scores": [0.9, 0.9]}, "got 2 for 1"),
        ({"classes": [0.9]}, "whole numbers"),
        ({"classes": ["car"]}, "classes must be"),
        ({"frame": 10}, "must rise"),
        ({"frame": 11.5}, "whole number"),
        ({"warp": np.eye(3)}, r"\(2, 3\)"),
        ({"embeddings": [1, 2]}, r"\(1, width\)"),
    ],
)
def test_bad_arguments_are_named_and_change_nothing(arguments, message):
    tracker = Tracker()
    feed(tracker, [A])
    before = pickle.dumps(tracker)
    with pytest.raises(InputError, match=message):
        tracker.update(**{"boxes_xyxy": [A]} | arguments)
    assert pickle.dumps(tracker) == before


@pytest.mark.parametrize("fps", [0, -1, np.nan, np.inf, 1001])
def test_an_impossible_frame_rate_is_refused(fps):
    with pytest.raises(InputError, match="fps"):
        Tracker(fps=fps)


def test_every_container_gives_the_same_ids():
    frames = [(boxes.round(), scores.astype(np.float32)) for boxes, scores in footage(1)]
    expected = run(Tracker(), frames)
    for convert in (
        np.ndarray.tolist,
        lambda values: np.asfortranarray(values, np.float32),
        lambda values: torch.tensor(values, requires_grad=True),
    ):
        assert run(Tracker(), [map(convert, frame) for frame in frames]) == expected


def test_supervision_detections_take_one_line():
    tracker = Tracker()
    for found in (sv.Detections.empty(), sv.Detections(np.array([A, B], float))):
        found.tracker_id = tracker.update(found.xyxy, found.confidence, found.class_id)
    assert found[found.tracker_id >= 0].tracker_id.tolist() == [1, 2]


def test_the_callers_arrays_are_neither_changed_nor_kept():
    tracker, frames, expected = Tracker(), footage(2), run(Tracker(), footage(2))
    for (boxes, scores), (same, _), ids in zip(frames, footage(2), expected, strict=True):
        assert tracker.update(boxes, scores).tolist() == ids
        assert (boxes == same).all()
        boxes[:] = scores[:] = 0


@every_model
def test_a_pickled_tracker_goes_on_with_the_same_ids(model):
    frames, tracker = footage(3), Tracker(model)
    run(tracker, frames[:30])
    assert run(pickle.loads(pickle.dumps(tracker)), frames[30:]) == run(tracker, frames[30:])


@both_kinds
def test_reset_begins_anew(model):
    tracker, frames = Tracker(model), footage(4)
    first = run(tracker, frames)
    tracker.reset()
    assert run(tracker, frames) == first


@both_kinds
def test_trackers_share_nothing_in_turn_or_in_threads(model):
    videos = [footage(seed) for seed in range(4)]
    alone = [run(Tracker(model), video) for video in videos]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda video: run(Tracker(model), video), videos)) == alone
    trackers = Tracker(model), Tracker(model)
    for frame in range(60):
        for index, tracker in enumerate(trackers):
            assert run(tracker, [videos[index][frame]]) == [alone[index][frame]]


@every_model
def test_a_batch_of_sequences_equals_streaming_each(model):
    scenes = [generate_scene(seed, 6, 40 + 20 * seed, fps=10 + 10 * seed) for seed in range(3)]
    detections = [noisy_detections(scene, 0) for scene in scenes]
    batched = track_sequences(*load_model(model), scenes, detections)
    for scene, table, tracks in zip(scenes, detections, batched, strict=True):
        assert track_table(Tracker(model, scene.fps), table).ids.tolist() == tracks.ids.tolist()


@both_kinds
def test_a_warp_bridges_a_jump_of_the_camera(model):
    tracker = Tracker(model)
    feed(tracker, [A, B])
    jump = np.array([[1, 0, 300], [0, 1, 0]])  # puts A where B was
    assert feed(tracker, np.add([A, B], [300, 0] * 2), 1, warp=jump) == [1, 2]


@pytest.mark.parametrize(("objects", "fps"), [(1, 30), (12, 5), (12, 60), (300, 25)])
def test_default_keeps_up_with_the_classical_trackers_on_generated_scenes(objects, fps):
    scenes = [generate_scene(1000 + seed, objects, 150, fps) for seed in range(48 // objects + 1)]
    detections, scorer = [noisy_detections(scene, 0) for scene in scenes], Scorer(scenes)
    ours, *theirs = (
        scorer.hota(track_sequences(*load_model(model), scenes, detections))
        for model in ("default", *CLASSICAL)
    )
    assert ours > max(theirs) - 0.5


coordinates = st.sampled_from([0, 1e-7, 10, 20, 60, 64, 1e8, -5, np.nan, np.inf])
rows = st.tuples(*[coordinates] * 4, st.sampled_from([-1, 0, 0.5, 0.9, np.nan]), st.integers(0, 1))


@every_model
@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.lists(st.lists(rows, max_size=8), max_size=8))
def test_ids_are_unique_and_keep_their_class_whatever_comes(model, frames):
    tracker, class_of = Tracker(model), {}
    for frame in frames:
        table = np.array([*frame, *frame[:1], (*A, 0.9, 0), (*A, 0.9, 0)], float)
        ids = tracker.update(table[:, :4], table[:, 4], table[:, 5])
        given_ids = ids[ids != -1].tolist()
        assert len(ids) == len(table)
        assert len(set(given_ids)) == len(given_ids)
        for track, kind in zip(given_ids, table[ids != -1, 5], strict=True):
            assert track > 0
            assert class_of.setdefault(track, kind) == kind


def test_tracking_loads_no_training_library():
    program = (
        f"import sys, spikingmot; print(spikingmot.Tracker().update([{A}], [0.9]), "
        "{'torch', 'pytorch_lightning', 'hydra', 'pandas'} & set(sys.modules))"
    )
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert output.stdout == "[1] set()\n", output.stderr


@every_model
def test_a_good_box_beside_a_better_one_gets_and_keeps_an_id(model):
    tracker = Tracker(model)
    feed(tracker, [A], 150, score=0.95)
    ids = [tracker.update([A, B], [0.95, 0.72]).tolist() for _ in range(100)]
    assert ids[3:] == [[1, 2]] * 97


@both_kinds
def test_faint_scattered_clutter_in_an_empty_scene_is_not_tracked(model):
    tracker, rng = Tracker(model), np.random.default_rng(0)
    corners = np.tile(rng.uniform(0, 1500, (25, 2)), 2)
    ids = [tracker.update([np.add(A, corner)], [0.1])[0] for corner in corners]
    assert ids.count(-1) >= 23


@both_kinds
def test_one_stray_score_does_not_rescale_the_rest(model):
    tracker = Tracker(model)
    feed(tracker, [A])
    feed(tracker, [A], 1, score=90)
    assert feed(tracker, [A, B]) == [1, 2]


@pytest.mark.parametrize("model", SHIPPED)
def test_a_faint_copy_of_a_box_gets_no_id(model):
    tracker = Tracker(model)
    for _ in range(30):
        assert tracker.update([A, np.add(A, 3)], [0.9, 0.3]).tolist() == [1, -1]


def test_a_flood_of_the_faintest_boxes_changes_no_id():
    frames, rng = footage(5), np.random.default_rng(0)
    tracker = Tracker()
    for (boxes, scores), ids in zip(frames, run(Tracker(), frames), strict=True):
        junk = boxes + rng.normal(0, 5, boxes.shape)
        flooded = tracker.update([*boxes, *junk], [*scores, *[0.05] * len(junk)])
        assert flooded.tolist() == ids + [-1] * len(junk)
