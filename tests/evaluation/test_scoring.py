import json
import os
from dataclasses import replace

import numpy as np
import pytest
import trackeval

from spikingmot.data import download
from spikingmot.data.dancetrack import DanceTrack
from spikingmot.data.mot17 import MOT17
from spikingmot.data.mot_format import read_tracks
from spikingmot.data.sequence import BoxTable, Sequence
from spikingmot.data.synthetic import generate_scene
from spikingmot.errors import InputError
from spikingmot.evaluation.intervals import paired_difference, pooled_score
from spikingmot.evaluation.scoring import Scorer

BOX = [100, 100, 150, 200]


def one_object(name="clip", length=4):
    return Sequence(name, length, 30, 640, 480, with_ids([1] * length))


def with_ids(ids):
    return BoxTable.build(range(1, len(ids) + 1), [BOX] * len(ids), ids)


def flawed_run(seed):
    """A scene with ignored boxes and distractors, and tracks with every kind of error."""
    rng, scene = np.random.default_rng(seed), generate_scene(seed, 30, 25 + seed, fps=5)
    truth = scene.truth
    classes = np.array([1, 1, 1, 1, 7, 3, 1, 12])[truth.ids % 8]
    truth = replace(truth, classes=classes, scores=1.0 * ((classes == 1) & (truth.ids % 7 > 0)))
    boxes = truth.boxes + np.tile(rng.normal(0, 9, (len(truth), 2)), 2)
    tracks = BoxTable.build(truth.frames, boxes, truth.ids + truth.frames // 10)
    return replace(scene, truth=truth), tracks[(rng.random(len(truth)) < 0.9) & (truth.frames != 5)]


def test_a_switch_half_way_by_hand():
    summary = Scorer([one_object()]).score([with_ids([5, 5, 6, 6])]).summary()
    expected = {"HOTA": 100 / 2**0.5, "DetA": 100, "AssA": 50, "MOTA": 75, "MOTP": 100, "IDF1": 50}
    assert summary == pytest.approx(expected | {"IDSW": 1})


def test_no_tracks_score_zero():
    scorer = Scorer([one_object()])
    assert set(scorer.score([with_ids([])]).summary().values()) == {0}
    assert scorer.hota([with_ids([])]) == 0


def test_equal_to_trackeval_on_files(tmp_path):
    sequences, tracks = zip(*map(flawed_run, range(3)), strict=True)
    for sequence, table in zip(sequences, tracks, strict=True):
        for folder, rows in (("gt", sequence.truth), ("runs/ours/data", table)):
            (tmp_path / folder).mkdir(parents=True, exist_ok=True)
            low, high = rows.boxes[:, :2], rows.boxes[:, 2:]
            columns = [rows.frames, rows.ids, low, high - low, rows.scores, rows.classes]
            path = tmp_path / folder / f"{sequence.name}.txt"
            np.savetxt(path, np.column_stack(columns), "%.17g", ",")
    dataset = trackeval.datasets.MotChallenge2DBox(
        {
            "GT_FOLDER": str(tmp_path / "gt"),
            "GT_LOC_FORMAT": "{gt_folder}/{seq}.txt",
            "TRACKERS_FOLDER": str(tmp_path / "runs"),
            "SKIP_SPLIT_FOL": True,
            "SEQ_INFO": {sequence.name: sequence.length for sequence in sequences},
        }
    )
    quiet = dict.fromkeys(["PLOT_CURVES", "TIME_PROGRESS", "PRINT_RESULTS"], False)
    metrics = [trackeval.metrics.HOTA(), trackeval.metrics.CLEAR(), trackeval.metrics.Identity()]
    results = trackeval.Evaluator(quiet | {"LOG_ON_ERROR": None}).evaluate([dataset], metrics)[0]

    ours = json.loads(json.dumps(Scorer(sequences).score(tracks).as_metrics()))
    for name, result in results["MotChallenge2DBox"]["ours"].items():
        theirs = {k: v for family in result["pedestrian"].values() for k, v in family.items()}
        row = ours if name == "COMBINED_SEQ" else ours["sequences"][name]
        names = None if name == "COMBINED_SEQ" else [name]
        assert row["IDSW"] == pooled_score(ours, "IDSW", names) == theirs["IDSW"] > 0
        for metric in ("HOTA", "DetA", "AssA", "MOTA", "MOTP", "IDF1"):
            assert row[metric] == pytest.approx(100 * np.mean(theirs[metric]), abs=1e-9)
            assert pooled_score(ours, metric, names) == pytest.approx(row[metric], abs=0.02)
    assert Scorer(sequences).hota(tracks) == pytest.approx(ours["HOTA"], abs=1e-9)


@pytest.mark.skipif(not os.environ.get("SPIKINGMOT_MIRROR"), reason="needs real data")
@pytest.mark.parametrize(
    ("kind", "folder", "expected"),
    [
        (DanceTrack, "ocsortori", [52.249, 87.298, 51.975, 1922]),
        (MOT17, "fixed-oc-ori", [66.398, 74.518, 78.027, 206]),
    ],
)
def test_the_known_scores_of_ocsort(kind, folder, expected):
    tracks = [read_tracks(download.fetch(file)) for file in download.listed(folder)]
    summary = Scorer(kind().sequences("val")).score(tracks).summary()
    assert [round(summary[key], 3) for key in ("HOTA", "MOTA", "IDF1", "IDSW")] == expected


def test_repeated_and_excessive_ids_are_refused():
    with pytest.raises(InputError, match="clip: frame 1 has id 5"):
        Scorer([one_object()]).score([BoxTable.build([1, 1], [BOX, BOX], 5)])
    with pytest.raises(InputError, match="limit of 10,000 identities"):
        Scorer([one_object()]).score([with_ids(range(10_000))])


def run_with(*ids):
    sequences = [one_object(f"clip{n}") for n in range(len(ids))]
    return Scorer(sequences).score([with_ids(row) for row in ids]).as_metrics()


KEPT, SWITCHED = [1, 1, 1, 1], [1, 1, 2, 2]


def test_a_gain_on_every_sequence_is_certain():
    gain = paired_difference([run_with(KEPT, KEPT)], [run_with(SWITCHED, SWITCHED)], "AssA")
    assert gain == pytest.approx((50, 50, 50))


def test_a_gain_on_one_sequence_of_four_is_not():
    # The gain is 12.5 times a binomial(4, 1/4), whose 2.5% and 97.5% points are 0 and 3.
    better, worse = run_with(*[KEPT] * 4), run_with(SWITCHED, KEPT, KEPT, KEPT)
    gain = paired_difference([better], [worse], "AssA")
    assert gain == pytest.approx((12.5, 0, 37.5))
    assert paired_difference([better], [worse, better], "AssA").mean == pytest.approx(6.25)
    assert paired_difference([better], [worse], names=["clip1", "clip2"]) == (0, 0, 0)
    assert paired_difference([worse], [worse]) == (0, 0, 0)


def test_rows_on_different_sequences_cannot_be_compared():
    with pytest.raises(InputError, match="no scores for clip2"):
        paired_difference([run_with(KEPT, KEPT)], [run_with(KEPT, KEPT, KEPT)])
