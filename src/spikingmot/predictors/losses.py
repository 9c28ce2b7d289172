"""Box losses on displacements.

Both boxes are measured in the previous box, which is then the unit square. IoU and GIoU do not
change under that scaling.
"""

import math

import torch
from torch import Tensor


def _overlap(step: Tensor, target: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The IoU, the union's area, and the size of the smallest box that holds both."""
    size, true_size = step[:, 2:].exp(), target[:, 2:].exp()
    distance = (step[:, :2] - target[:, :2]).abs()
    both = size + true_size
    hull = torch.maximum(distance + both / 2, torch.maximum(size, true_size))
    shared = _area((both - hull).relu())
    union = _area(size) + _area(true_size) - shared
    return shared / union, union, hull


def _area(size: Tensor) -> Tensor:
    return size[:, 0] * size[:, 1]


def giou_loss(step: Tensor, target: Tensor) -> Tensor:
    """The mean of 1 − GIoU (Rezatofighi et al. 2019)."""
    iou, union, hull = _overlap(step, target)
    return (2 - iou - union / _area(hull)).mean()


def ciou_loss(step: Tensor, target: Tensor) -> Tensor:
    """The mean of 1 − CIoU (Zheng et al. 2020), which adds centre distance and aspect ratio."""
    iou, _, hull = _overlap(step, target)
    distance = (step[:, :2] - target[:, :2]).square().sum(1) / hull.square().sum(1)
    angle, true_angle = ((box[:, 2] - box[:, 3]).exp().atan() for box in (step, target))
    aspect = (2 / math.pi * (angle - true_angle)).square()
    weight = (aspect / (1 - iou + aspect + 1e-7)).detach()
    return (1 - iou + distance + weight * aspect).mean()
