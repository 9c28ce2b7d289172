"""DiffMOT's diffusion motion predictor, D2MP (Lv et al. 2024, arXiv 2403.02075)."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from spikingmot.predictors.attention import SelfAttention, TransformerLayer, learned_positions
from spikingmot.predictors.network import (
    Frame,
    MotionNetwork,
    Outputs,
    decode,
    encode,
    encode_with_places,
    smooth_l1,
)


class DiffMOT(MotionNetwork):
    """A Transformer reads the history, and a denoiser turns noise into the next step in one go.

    Tracking starts from the noise's mean and not from a draw, so that it is repeatable. At t = 1
    the noise says nothing about the step, and a trained denoiser ignores it.
    """

    def __init__(
        self, width: int, depth: int, denoiser_depth: int, heads: int, history: int = 5
    ) -> None:
        super().__init__(history)
        self.embed, self.positions = nn.Linear(8, width), learned_positions(history + 1, width)
        self.encoder = _transformer(width, depth, heads)
        widths = [4, width // 2, width, 2 * width, width, width // 2, 4]
        self.fusions = nn.ModuleList(
            _Fusion(inputs, outputs, width + 3) for inputs, outputs in pairwise(widths)
        )
        self.wide = _transformer(2 * width, denoiser_depth, heads)
        self.narrow = _transformer(width, denoiser_depth, heads)

    def forward(self, steps: Tensor) -> Outputs:
        tokens = nn.functional.pad(self.embed(encode_with_places(steps)), (0, 0, 1, 0))
        condition = self.encoder(tokens + self.positions)[:, 0]  # the learned token
        noise = torch.zeros_like(steps[:, 0])
        return {"step": self._denoise(noise, noise[:, :1] + 1, condition), "condition": condition}

    def frame_loss(self, frame: Frame) -> Tensor:
        clean = encode(frame.target)
        time = torch.rand_like(clean[:, :1]).clamp(min=1e-3)
        noisy = (1 - time) * clean + time.sqrt() * torch.randn_like(clean)
        return smooth_l1(self._denoise(noisy, time, frame.outputs["condition"]), frame.target)

    def _denoise(self, noisy: Tensor, time: Tensor, condition: Tensor) -> Tensor:
        phase = time.log() / 4
        context = torch.cat([phase, phase.sin(), phase.cos(), condition], dim=1)
        layers_after = {2: self.wide, 3: self.narrow}
        for index, fusion in enumerate(self.fusions):
            noisy = fusion(noisy, context)
            if index in layers_after:
                noisy = layers_after[index](noisy[:, None])[:, 0]
        return decode(noisy)


def _transformer(width: int, depth: int, heads: int) -> nn.Module:
    return nn.Sequential(
        *(TransformerLayer(SelfAttention(width, heads), width, 2 * width) for _ in range(depth))
    )


class _Fusion(nn.Module):
    """A linear layer whose output the context scales and shifts."""

    def __init__(self, inputs: int, outputs: int, context: int) -> None:
        super().__init__()
        self.linear, self.from_context = nn.Linear(inputs, outputs), nn.Linear(context, 2 * outputs)

    def forward(self, values: Tensor, context: Tensor) -> Tensor:
        scale, shift = self.from_context(context).chunk(2, dim=1)
        return self.linear(values) * scale.sigmoid() + shift
