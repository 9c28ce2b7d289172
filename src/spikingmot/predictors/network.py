"""The torch side of a learned predictor: its base class, and the scale that networks work in."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from spikingmot.errors import InputError
from spikingmot.predictors.learned import LearnedPredictor, interface
from spikingmot.predictors.torch_runtime import TorchRunner

Outputs = dict[str, Tensor]

_SCALE = 20.0
_LARGEST_CODE = 5.0  # a step of 3.7 box sizes


def encode(steps: Tensor) -> Tensor:
    """Displacements are near 0.01, with long tails. Their codes are of order one."""
    return torch.asinh(_SCALE * steps)


def decode(codes: Tensor) -> Tensor:
    return torch.sinh(codes.clamp(-_LARGEST_CODE, _LARGEST_CODE)) / _SCALE


def encode_with_places(steps: Tensor) -> Tensor:
    """(n, history, 8) codes of each past box's offset from the latest box, and of its step."""
    travelled = steps.cumsum(1)
    return encode(torch.cat([(travelled - travelled[:, -1:]) / 2, steps], dim=2))


def smooth_l1(step: Tensor, target: Tensor) -> Tensor:
    """The mean smooth L1 distance between the codes of two displacements."""
    return nn.functional.smooth_l1_loss(encode(step), encode(target), beta=0.1)


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


class Frame(NamedTuple):
    """One frame of training: all that `forward` returned, and the step to the true box."""

    outputs: Outputs
    target: Tensor


class MotionNetwork(nn.Module):
    """Maps a track's last `history` displacements to its next one.

    `forward` takes the inputs of `learned.interface` by name, and returns a dict of its outputs.
    Further entries reach the loss, and are not exported.
    """

    def __init__(self, history: int, memory_size: int = 0) -> None:
        super().__init__()
        if history < 1:
            raise InputError("The history is too short: it must span at least one displacement.")
        self.row_shapes, self.outputs = interface(history, memory_size)

    def loss(self, now: Frame, after: Frame) -> Tensor:
        """The training loss of two frames in a row."""
        return self.frame_loss(now) + self.frame_loss(after)

    def frame_loss(self, frame: Frame) -> Tensor:
        return smooth_l1(frame.outputs["step"], frame.target)

    def predictor(self) -> LearnedPredictor:
        """This network, in evaluation mode, as the tracking loop's predictor."""
        return LearnedPredictor(TorchRunner(self, self.outputs), self.row_shapes)
