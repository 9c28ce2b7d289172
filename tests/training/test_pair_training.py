import math

import numpy as np
import pytest
import torch

from spikingmot.data.augment import WIDE, Augmentation
from spikingmot.data.damage import Damage
from spikingmot.data.lens import HEIGHT, WIDTH, project
from spikingmot.data.sequence import NO_ID, BoxTable, Sequence
from spikingmot.data.traffic import generate_street
from spikingmot.predictors.still import NoMotion
from spikingmot.tracking.life_cycle import LifeCycle
from spikingmot.tracking.loop import TrackingLoop
from spikingmot.tracking.pairs.features import FEATURES
from spikingmot.tracking.pairs.network import PairNetwork
from spikingmot.tracking.tracks import Detections
from spikingmot.training.pair_data import join, pad
from spikingmot.training.pair_labels import Apprentice, Lesson, identify
from spikingmot.training.pairs import matching_loss
from spikingmot.training.soap import Soap


def test_matching_loss_by_hand():
    # One track with odds 2 and 4 for two detections, of which the first is right; and a NEW pair.
    logits = torch.tensor([[2.0], [4], [100]]).log()
    groups, targets = torch.tensor([[0, 1], [0, 3], [4, 3]]), torch.tensor([1.0, 0, -1])
    expected = -math.log(2 / 7) - math.log(2 / 3) - math.log(1 / 5)
    loss = matching_loss(logits, groups, targets, torch.full([3], 3.0))
    assert loss.item() == pytest.approx(3 * expected)


def test_detections_are_identified_as_scoring_would():
    objects = BoxTable.build([1, 2], [[0, 0, 10, 10]] * 2, [7, 8])
    found = BoxTable.build([1, 1, 2], [[0, 0, 10, 5], [0, 0, 10, 8], [8, 8, 20, 20]])
    assert identify(found, objects).tolist() == [[NO_ID, 0], [7, 0.8], [NO_ID, 0]]


@pytest.mark.parametrize(("since_swap", "undoes"), [(2, True), (20, False)])
def test_a_recent_swap_is_to_be_undone_and_an_old_one_kept(since_swap, undoes):
    def stay_put(inputs):  # column 6 is the mismatch with the last box, at its lowest for none
        same = np.where(inputs["features"][:, 6] == -2, 3, 2)
        return {"logits": np.stack([same, same], axis=1, dtype=np.float32)}

    apprentice = Apprentice(stay_put, 0.0, 0.0, LifeCycle(0.5, 1), 1.0, np.random.default_rng(0))
    loop = TrackingLoop(NoMotion(), apprentice, np.array([10.0]))
    boxes, zeros = np.array([[0.0, 0, 100, 100], [30, 0, 130, 100]]), np.zeros(2, int)
    for identities in [(1, 2)] * 30 + [(2, 1)] * since_swap:
        labels = np.stack([identities, np.ones(2)], axis=1)
        assert loop.step(Detections(boxes, np.ones(2), zeros, zeros, labels)).tolist() == [1, 2]
    lesson = apprentice.lessons[-1]
    moves = lesson.features[:, 6] != -2
    assert lesson.targets[:, 0].tolist() == (moves == undoes).tolist()


def test_joining_and_padding_lessons_changes_no_logit():
    torch.manual_seed(0)
    network, rng = PairNetwork(8, levels=None), np.random.default_rng(0)
    lessons = [
        Lesson(rng.random((2, FEATURES), np.float32), np.array(groups), np.ones((2, 2)), np.ones(2))
        for groups in ([[0, 1], [0, 3]], [[0, 1], [2, 1]])
    ]
    apart = torch.cat([network(*map(torch.tensor, lesson[:2])) for lesson in lessons])
    together = network(*map(torch.tensor, pad(*join(lessons)[:2])))
    torch.testing.assert_close(together[:4], apart)


def test_soap_solves_an_ill_conditioned_problem_that_adam_does_not():
    torch.manual_seed(0)
    inputs = torch.randn(2000, 8) * torch.logspace(0, -2, 8) @ torch.linalg.qr(torch.randn(8, 8)).Q
    answer, errors = torch.randn(8, 4), []
    for kind in (Soap, torch.optim.Adam):
        weight = torch.zeros(8, 4, requires_grad=True)
        optimiser = kind([weight], lr=0.03, weight_decay=0)
        for _ in range(1500):
            optimiser.zero_grad()
            (inputs[torch.randint(2000, [64])] @ (weight - answer)).square().mean().backward()
            optimiser.step()
        errors.append((weight - answer).norm().item())
    assert errors[0] < errors[1] / 10


def test_an_object_that_returns_late_can_count_as_new():
    frames = [*range(1, 11), *range(13, 21), *range(41, 51)]
    source = Sequence("a", 50, 10, 99, 99, BoxTable.build(frames, [[0, 0, 9, 9]] * len(frames), 0))
    recipe = Augmentation(reverse=0, change_speed=0, shift_half=0, forget_leavers=1)
    ids = recipe.clip([source], 50, np.random.default_rng(0)).truth.ids
    assert np.unique(ids, return_counts=True)[1].tolist() == [18, 10]


def test_ghosts_leave_the_truth_and_score_less():
    objects = BoxTable.build([1] * 100, [[0, 0, 9, 9]] * 100, range(100))
    rng = np.random.default_rng(0)
    real, found = Damage(add_ghosts=1).haunt(objects, objects, rng)
    assert 0 < len(real) < 100
    assert found.ids[found.scores == 1].tolist() == real.ids.tolist()


def test_projection_by_hand():
    corners = np.array([[[-1.0, -1.5, 10], [1, 0, 20]]])
    box = project(corners, np.zeros(1), np.zeros(1), 1000)
    assert box.tolist() == [[640 - 100, 360, 640 + 50, 360 + 150]]


@pytest.mark.parametrize("seed", range(4))
def test_streets_give_proper_clips(seed):
    street = generate_street(seed, 8, 100)
    boxes = street.truth.boxes
    assert len(boxes)
    assert ((boxes >= 0) & (boxes <= [WIDTH, HEIGHT] * 2)).all()
    clip = WIDE.clip([street], 60, np.random.default_rng(seed)).truth
    assert len(set(zip(clip.frames, clip.ids, strict=True))) == len(clip)
