"""Self-attention and Transformer layers for short histories."""

import torch
from torch import Tensor, nn

from spikingmot.errors import InputError
from spikingmot.predictors.network import mlp


class SelfAttention(nn.Module):
    """Multi-head attention as plain products, which beat torch's fused kernel on ten tokens."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        if heads < 1 or width % heads:
            raise InputError(f"A width of {width} cannot be split among {heads} attention heads.")
        self.heads = heads
        self.inputs, self.output = nn.Linear(width, 3 * width), nn.Linear(width, width)

    def forward(self, tokens: Tensor) -> Tensor:
        parts = self.inputs(tokens).unflatten(2, (3, self.heads, -1))
        query, key, value = parts.permute(2, 0, 3, 1, 4).unbind()
        if tokens.shape[1] > 1:  # a lone token attends only to itself
            value = (query @ key.mT * key.shape[-1] ** -0.5).softmax(-1) @ value
        return self.output(value.transpose(1, 2).flatten(2))


class TransformerLayer(nn.Module):
    """A post-norm layer. `mixer` maps (n, time, width) to the same shape."""

    def __init__(self, mixer: nn.Module, width: int, hidden: int) -> None:
        super().__init__()
        self.mixer, self.mixer_norm = mixer, nn.LayerNorm(width)
        self.mlp, self.mlp_norm = mlp(width, hidden, width), nn.LayerNorm(width)

    def forward(self, tokens: Tensor) -> Tensor:
        tokens = self.mixer_norm(tokens + self.mixer(tokens))
        return self.mlp_norm(tokens + self.mlp(tokens))


def learned_positions(length: int, width: int) -> nn.Parameter:
    return nn.Parameter(0.3 * torch.randn(length, width))
