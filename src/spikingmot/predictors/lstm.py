"""An LSTM over the recent displacements."""

from torch import Tensor, nn

from spikingmot.predictors.network import MotionNetwork, Outputs, decode, encode


class LSTM(MotionNetwork):
    def __init__(self, width: int, depth: int, history: int = 10) -> None:
        super().__init__(history)
        self.lstm = nn.LSTM(4, width, depth, batch_first=True)
        self.head = nn.Linear(width, 4)

    def forward(self, steps: Tensor) -> Outputs:
        outputs, _ = self.lstm(encode(steps))
        return {"step": decode(self.head(outputs[:, -1]))}
