"""MotionTrack's motion predictor (Xiao et al. 2024, arXiv 2306.02585)."""

import torch
from torch import Tensor, nn

from spikingmot.predictors.attention import SelfAttention, TransformerLayer, learned_positions
from spikingmot.predictors.network import MotionNetwork, Outputs, decode, encode_with_places


class MotionTrack(MotionNetwork):
    """A Transformer whose layers blend self-attention with a dynamic MLP, then a mean over time."""

    def __init__(self, width: int, depth: int, heads: int, history: int = 10) -> None:
        super().__init__(history)
        self.embed, self.positions = nn.Linear(8, width), learned_positions(history, width)
        self.layers = nn.Sequential(
            *(TransformerLayer(_Mixer(width, heads), width, 4 * width) for _ in range(depth))
        )
        self.head = nn.Linear(width, 4)

    def forward(self, steps: Tensor) -> Outputs:
        tokens = self.layers(self.embed(encode_with_places(steps)) + self.positions)
        return {"step": decode(self.head(tokens.mean(1)))}


class _Mixer(nn.Module):
    """Attention mixes tokens. In the dynamic MLP, each channel picks its own times to read."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.attention = SelfAttention(width, heads)
        self.inputs, self.output = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.blend = nn.Parameter(torch.zeros(width))

    def forward(self, tokens: Tensor) -> Tensor:
        logits, values, own = self.inputs(tokens).chunk(3, dim=2)
        dynamic = self.output(own + (logits.softmax(1) * values).sum(1, keepdim=True))
        return dynamic + self.blend.sigmoid() * (self.attention(tokens) - dynamic)
