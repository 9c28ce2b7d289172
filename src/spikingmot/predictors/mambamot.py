"""The motion predictor of MambaMOT and MambaMOT+ (Huang et al. 2024, arXiv 2403.10826).

The "+" adds an offline merging of tracklets, which an online tracker cannot run.
"""

from torch import Tensor, nn

from spikingmot.predictors.losses import giou_loss
from spikingmot.predictors.mamba import MambaEncoder
from spikingmot.predictors.network import (
    Frame,
    MotionNetwork,
    Outputs,
    decode,
    encode_with_places,
    mlp,
)


class MambaMOT(MotionNetwork):
    """One-way Mamba layers and an MLP, trained with GIoU and squared error."""

    def __init__(self, width: int, depth: int, state_size: int, history: int = 10) -> None:
        super().__init__(history)
        self.embed = nn.Linear(8, width)
        self.encoder = MambaEncoder(width, depth, state_size)
        self.head = mlp(width, 64, 4)

    def forward(self, steps: Tensor) -> Outputs:
        return {"step": decode(self.head(self.encoder(self.embed(encode_with_places(steps)))))}

    def frame_loss(self, frame: Frame) -> Tensor:
        step = frame.outputs["step"]
        return giou_loss(step, frame.target) + nn.functional.mse_loss(step, frame.target)
