"""MambaTrack's motion predictor (Xiao et al. 2024, arXiv 2408.09178)."""

from torch import Tensor, nn

from spikingmot.predictors.mamba import Mamba
from spikingmot.predictors.network import MotionNetwork, Outputs, decode, encode, mlp
from spikingmot.spiking.sparse import Suppress


class MambaTrack(MotionNetwork):
    """Two-way Mamba blocks over the last `history` displacements, then their mean over time.

    An `activation_rate` below 1 keeps only that share of each block's activations (Figure 1).
    """

    def __init__(
        self,
        width: int,
        depth: int,
        state_size: int,
        history: int = 10,
        activation_rate: float = 1.0,
    ) -> None:
        super().__init__(history)
        self.embed = nn.Linear(4, width)
        self.blocks = nn.Sequential(
            *(_Block(width, state_size, activation_rate) for _ in range(depth))
        )
        self.head = mlp(width, 64, 4)

    def forward(self, steps: Tensor) -> Outputs:
        tokens = self.blocks(self.embed(encode(steps)))
        return {"step": decode(self.head(tokens.mean(1)))}


class _Block(nn.Module):
    def __init__(self, width: int, state_size: int, activation_rate: float) -> None:
        super().__init__()
        self.onwards, self.backwards = Mamba(width, state_size), Mamba(width, state_size)
        self.mlp, self.norm = mlp(width, 2 * width, width), nn.LayerNorm(width)
        self.suppress = Suppress(activation_rate)

    def forward(self, tokens: Tensor) -> Tensor:
        mixed = self.suppress(self.onwards(tokens) + self.backwards(tokens.flip(1)).flip(1))
        return self.suppress(mixed + self.norm(self.mlp(mixed)))
