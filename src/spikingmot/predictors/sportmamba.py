"""SportMamba's motion predictor (Khanna et al. 2025, arXiv 2506.03335)."""

from torch import Tensor, nn

from spikingmot.predictors.attention import SelfAttention
from spikingmot.predictors.losses import ciou_loss
from spikingmot.predictors.mamba import Mamba
from spikingmot.predictors.network import (
    Frame,
    MotionNetwork,
    Outputs,
    decode,
    encode_with_places,
    mlp,
)


class SportMamba(MotionNetwork):
    """Blocks of Mamba, self-attention and a feed-forward layer, read at the latest token."""

    def __init__(
        self, width: int, depth: int, state_size: int, heads: int, history: int = 10
    ) -> None:
        super().__init__(history)
        self.embed = nn.Linear(8, width)
        self.blocks = nn.Sequential(*(_Block(width, state_size, heads) for _ in range(depth)))
        self.head = mlp(width, 64, 4)

    def forward(self, steps: Tensor) -> Outputs:
        tokens = self.blocks(self.embed(encode_with_places(steps)))
        return {"step": decode(self.head(tokens[:, -1]))}

    def frame_loss(self, frame: Frame) -> Tensor:
        return super().frame_loss(frame) + ciou_loss(frame.outputs["step"], frame.target)


class _Block(nn.Module):
    def __init__(self, width: int, state_size: int, heads: int) -> None:
        super().__init__()
        self.mamba = Mamba(width, state_size)
        self.attention = nn.Sequential(nn.LayerNorm(width), SelfAttention(width, heads))
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )

    def forward(self, tokens: Tensor) -> Tensor:
        for part in (self.mamba, self.attention, self.feed_forward):
            tokens = tokens + part(tokens)
        return tokens
