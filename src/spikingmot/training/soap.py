"""SOAP (Vyas et al. 2024): Adam, in the eigenbases of each weight matrix's gradient covariances."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM, MEMORY = 0.9, 0.99
REFRESH_STEPS = 40


class Soap(torch.optim.Optimizer):
    """For matrices as small as the pair network's it costs little more a step than Adam."""

    def __init__(self, parameters: Iterable[Tensor], lr: float, weight_decay: float = 0.01) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        with torch.no_grad():
            for group in self.param_groups:
                for weight in group["params"]:
                    update = self._update(self.state[weight], weight.grad)
                    if weight.ndim == 2:
                        weight.mul_(1 - group["lr"] * group["weight_decay"])
                    weight.sub_(update, alpha=group["lr"])
        return loss

    def _update(self, state: dict[str, Any], gradient: Tensor) -> Tensor:
        if not state:
            state.update(step=0, mean=torch.zeros_like(gradient), power=torch.zeros_like(gradient))
        mean = state["mean"].lerp_(gradient, 1 - MOMENTUM)
        if gradient.ndim == 2:
            left, right = _bases(state, gradient)
            gradient, mean = left.T @ gradient @ right, left.T @ mean @ right
        state["step"] += 1
        state["power"].lerp_(gradient.square(), 1 - MEMORY)
        unbias = (1 - MEMORY ** state["step"]) ** 0.5 / (1 - MOMENTUM ** state["step"])
        update = (unbias * mean / (state["power"].sqrt() + 1e-10)).clamp_(-3, 3)
        return left @ update @ right.T if gradient.ndim == 2 else update


def _bases(state: dict[str, Any], gradient: Tensor) -> tuple[Tensor, Tensor]:
    """Track both covariances, and now and then turn to their eigenvectors."""
    for axis, (side, matrix) in enumerate((("left", gradient), ("right", gradient.T))):
        if side not in state:
            state[side] = torch.eye(len(matrix), device=matrix.device)
            state[f"{side}_covariance"] = torch.zeros_like(state[side])
        covariance = state[f"{side}_covariance"].addmm_(matrix, matrix.T, beta=MEMORY)
        if state["step"] % REFRESH_STEPS == REFRESH_STEPS // 4:
            basis = torch.linalg.eigh(covariance.double()).eigenvectors.to(matrix.dtype)
            overlap = (basis.T @ state[side]).square()  # carries the gradient's power across
            state["power"] = state["power"] @ overlap.T if axis else overlap @ state["power"]
            state[side] = basis
    return state["left"], state["right"]
