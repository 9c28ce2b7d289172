"""TrackSSM's motion predictor (Hu et al.)."""

import torch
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
    smooth_l1,
)


class TrackSSM(MotionNetwork):
    """A Mamba encoder gives a flow feature, which steers `stages` state-space steps of the box.

    Stage k learns to move the box k / `stages` of the way.
    """

    def __init__(
        self, width: int, depth: int, stages: int, state_size: int, history: int = 5
    ) -> None:
        super().__init__(history)
        self.embed = nn.Linear(8, width, bias=False)
        self.encoder = MambaEncoder(width, depth, state_size)
        self.stages = nn.ModuleList(_Stage(width, state_size) for _ in range(stages))

    def forward(self, steps: Tensor) -> Outputs:
        flow = self.encoder(self.embed(encode_with_places(steps)))
        code, state, codes = torch.zeros_like(steps[:, 0]), steps.new_zeros(()), []
        for stage in self.stages:
            code, state = stage(code, state, flow)
            codes.append(code)
            code, state = code.detach(), state.detach()
        path = decode(torch.stack(codes))
        return {"step": path[-1], "path": path}

    def frame_loss(self, frame: Frame) -> Tensor:
        path, count = frame.outputs["path"], len(self.stages)
        shares = torch.linspace(1 / count, 1, count, device=path.device)
        path, targets = path.flatten(0, 1), (shares[:, None, None] * frame.target).flatten(0, 1)
        return count * (smooth_l1(path, targets) + giou_loss(path, targets))


class _Stage(nn.Module):
    def __init__(self, width: int, state_size: int) -> None:
        super().__init__()
        self.sizes = [-(-width // 16), state_size, state_size]
        self.inputs = nn.Linear(width, 2 * width, bias=False)
        self.from_flow = nn.Linear(width, sum(self.sizes), bias=False)
        self.to_step = nn.Linear(self.sizes[0], width)
        log_rates = torch.arange(1.0, state_size + 1).log()[:, None].repeat(1, width)
        self.log_rates = nn.Parameter(log_rates)
        self.skip = nn.Parameter(torch.ones(width))
        self.mlp, self.norm = mlp(width, 2 * width, width), nn.LayerNorm(width)
        self.head = nn.Linear(width, 4)
        self.frequencies = nn.Buffer(1e4 ** -torch.linspace(0, 1, width // 8), persistent=False)

    def forward(self, code: Tensor, state: Tensor, flow: Tensor) -> tuple[Tensor, Tensor]:
        angles = (code[:, :, None] * self.frequencies).flatten(1)
        embedded = torch.cat([angles.sin(), angles.cos()], dim=1)
        signal, gate = nn.functional.silu(self.inputs(embedded)).chunk(2, dim=1)
        low_rank, write, read = self.from_flow(flow).split(self.sizes, dim=1)
        step = nn.functional.softplus(self.to_step(low_rank))
        state = torch.exp(step[:, None] * -self.log_rates.exp()) * state
        state = state + write[:, :, None] * (step * signal)[:, None]
        output = ((read[:, :, None] * state).sum(1) + self.skip * signal) * gate
        return code + self.head(self.norm(output + self.mlp(output))), state
