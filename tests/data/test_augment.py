from dataclasses import replace

import numpy as np
import pytest

from spikingmot.boxes import is_proper
from spikingmot.data.augment import MILD, WIDE, Augmentation
from spikingmot.data.damage import Damage
from spikingmot.data.sequence import BoxTable, Sequence

PLAIN = Augmentation(mirror=0, reverse=0, change_speed=0, stretch=0, shift_half=0)


def parade(length=200):
    """Four 20 × 50 objects in a column, moving right at 2 pixels a frame, and an ignored box."""
    frames, ids = np.indices((length, 5)).reshape(2, -1)
    boxes = np.column_stack([2 * frames + 200, 80 * ids] * 2) + np.array([0, 0, 20, 50])
    truth = BoxTable.build(frames + 1, boxes, ids, scores=ids < 4)
    return Sequence("parade", length, 20, 800, 400, truth)


def clip_of(recipe, length=30, source=None):
    clip = recipe.clip([source or parade()], length, np.random.default_rng(0))
    return clip, clip.objects.boxes.reshape(length, -1, 4)


@pytest.mark.parametrize(
    ("changes", "step", "size", "fps"),
    [
        ({}, (2, 0), (20, 50), 20),
        ({"mirror": 1}, (-2, 0), (20, 50), 20),
        ({"reverse": 1}, (-2, 0), (20, 50), 20),
        ({"transpose": 1}, (0, 2), (50, 20), 20),
        ({"change_speed": 1, "speed": (0.75, 0.75)}, (1.5, 0), (20, 50), 20),
        ({"change_fps": 1, "fps": (5, 5)}, (8, 0), (20, 50), 5),
        ({"change_fps": 1, "fps": (50, 50)}, (0.8, 0), (20, 50), 50),
        ({"stretch": 1, "aspect": (3, 3)}, (6, 0), (60, 50), 20),
    ],
)
def test_each_change_has_its_effect(changes, step, size, fps):
    clip, boxes = clip_of(replace(PLAIN, **changes))
    assert (clip.fps, boxes.shape[1]) == (fps, 4)
    assert np.allclose(np.diff(boxes[..., :2], axis=0), step, atol=1e-4)
    assert np.allclose(boxes[..., 2:] - boxes[..., :2], size)


def test_shifting_and_overlaying_make_new_formations():
    _, shifted = clip_of(replace(PLAIN, shift_half=1))
    assert np.unique(shifted[0, :, 0].round(), return_counts=True)[1].tolist() == [2, 2]
    assert clip_of(replace(PLAIN, overlay=1))[1].shape[1] == 8


def test_a_short_source_plays_back_and_forth():
    _, boxes = clip_of(PLAIN, length=7, source=parade(3))
    assert np.abs(np.diff(boxes[:, 0, 0])) == pytest.approx([2] * 6)
    assert set(boxes[:, 0, 0].round()) == {200, 202, 204}


def test_a_short_source_starts_anywhere():
    clips = (PLAIN.clip([parade(3)], 7, np.random.default_rng(seed)) for seed in range(20))
    assert {clip.objects.boxes[0, 0].round() for clip in clips} == {200, 202, 204}


def test_whoever_had_left_a_source_that_turns_round_returns_as_another():
    source = parade(5)
    source = replace(source, truth=source.truth[(source.truth.ids > 0) | (source.truth.frames < 3)])
    ids = PLAIN.clip([source], 80, np.random.default_rng(0)).objects.ids
    *visits, a, b, c = sorted(np.bincount(ids))
    assert (max(visits), a, b, c) == (3, 80, 80, 80)  # frames 2, 1, 2 of the source


def test_a_crop_hides_objects_and_cuts_boxes_at_the_border():
    recipe = replace(PLAIN, crop=1, view=(0.4, 0.4), cut_at_border=1)
    objects = recipe.clip([parade()], 200, np.random.default_rng(0)).objects
    assert 0 < len(objects) < 800
    assert objects.boxes.min() >= 0
    assert np.all(objects.boxes[:, 2:] <= [800, 400])
    assert (objects.boxes[:, 2] - objects.boxes[:, 0]).max() == pytest.approx(20 / 0.4)


@pytest.mark.parametrize("recipe", [MILD, WIDE])
def test_random_clips_are_well_formed(recipe):
    rng = np.random.default_rng(0)
    deserted = replace(parade(1), truth=parade(1).truth[:0])
    for _ in range(300):
        clip = recipe.clip([parade(), parade(2), deserted], 25, rng)
        for table in (clip.objects, recipe.damage.degrade(clip.objects, rng)):
            assert is_proper(table.boxes).all()
            assert set(table.frames) <= set(range(1, 26))
            assert len(set(zip(table.frames, table.ids, strict=True))) == len(table)
            assert np.all((table.scores == -1) | ((table.scores > 0) & (table.scores <= 1)))


def test_degrading_has_the_stated_strength():
    rng = np.random.default_rng(0)
    clean = replace(parade().truth, scores=rng.uniform(0.1, 1, 1000))

    def degraded(**changes):
        return Damage(**changes).degrade(clean, rng)

    assert len(degraded(drop=1, drop_rate=(0.2, 0.2))) == pytest.approx(800, abs=40)
    assert len(degraded(raise_floor=1, floor=(0.1, 0.1))) == 900
    assert set(degraded(remove_scores=1).scores) == {-1}
    shifts = degraded(jitter=1, box_noise=(0.05, 0.05)).boxes - clean.boxes
    assert shifts[:, [1, 3]].mean(axis=1).std() == pytest.approx(0.05 * 50, rel=0.1)
    dimmed = degraded(dim_objects=1).scores / clean.scores
    assert len(np.unique(dimmed.round(9))) == 5  # one factor for each object
    warped = degraded(warp_scores=1, score_noise=(0, 0), score_power=(2, 2)).scores
    assert np.ptp(warped / clean.scores**2) < 1e-9
