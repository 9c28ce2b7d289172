"""mambapy's Mamba layer, arranged for many short histories on a CPU."""

from typing import Any

import torch
from mambapy.mamba import MambaBlock, MambaConfig, RMSNorm
from torch import Tensor, nn


class Mamba(MambaBlock):
    """Maps (n, time, width) to the same shape, causally."""

    conv1d: nn.Module

    def __init__(self, width: int, state_size: int) -> None:
        super().__init__(MambaConfig(width, n_layers=1, d_state=state_size, pscan=False))
        self.conv1d = _ShortConvolution(self.conv1d)

    def selective_scan_seq(
        self, x: Tensor, delta: Tensor, A: Tensor, B: Tensor, C: Tensor, D: Tensor
    ) -> Tensor:
        """mambapy's result, with the channels last: the state axis is too short to vectorise."""
        delta = delta.contiguous()
        decays = torch.exp(delta[:, 1:, None] * A.T.contiguous()).unbind(1)
        states = list((B[..., None] * (delta * x)[:, :, None]).unbind(1))
        for time, decay in enumerate(decays):
            states[time + 1] = torch.addcmul(states[time + 1], decay, states[time])
        return (C[..., None] * torch.stack(states, dim=1)).sum(2) + D * x


class _ShortConvolution(nn.Module):
    """A causal depthwise convolution as a sum of shifts, which is faster on ten time steps."""

    def __init__(self, convolution: Any) -> None:
        super().__init__()
        self.weight, self.bias = convolution.weight, convolution.bias

    def forward(self, x: Tensor) -> Tensor:
        taps = self.weight[:, 0].T.contiguous().unbind()
        padded = nn.functional.pad(x.transpose(1, 2), (0, 0, len(taps) - 1, 0))
        shifted = (tap * padded[:, start : start + x.shape[2]] for start, tap in enumerate(taps))
        return sum(shifted, self.bias).transpose(1, 2)


class MambaEncoder(nn.Module):
    """Residual Mamba layers with RMS norms. Returns the latest token, (n, width)."""

    def __init__(self, width: int, depth: int, state_size: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Sequential(RMSNorm(width), Mamba(width, state_size)) for _ in range(depth)
        )
        self.norm = RMSNorm(width)

    def forward(self, tokens: Tensor) -> Tensor:
        for layer in self.layers:
            tokens = tokens + layer(tokens)
        return self.norm(tokens[:, -1])
