"""The rearranged layers, against the libraries' own."""

import torch
from mambapy.mamba import MambaBlock, MambaConfig
from torch import nn

from spikingmot.predictors.attention import SelfAttention
from spikingmot.predictors.mamba import Mamba


def test_mamba_equals_mambapy():
    torch.manual_seed(0)
    ours, reference = Mamba(8, 4), MambaBlock(MambaConfig(8, 1, d_state=4))
    with torch.no_grad():
        ours.dt_proj.bias.fill_(0.5)  # large steps, so that the state matters
    reference.load_state_dict(ours.state_dict())
    tokens = 5 * torch.randn(3, 10, 8)
    torch.testing.assert_close(ours(tokens), reference(tokens), rtol=1e-4, atol=1e-4)


def test_attention_equals_torch():
    torch.manual_seed(0)
    ours, reference = SelfAttention(8, 2), nn.MultiheadAttention(8, 2, batch_first=True)
    reference.in_proj_weight, reference.in_proj_bias = ours.inputs.weight, ours.inputs.bias
    reference.out_proj = ours.output
    for length in (1, 5):
        tokens = torch.randn(3, length, 8)
        torch.testing.assert_close(ours(tokens), reference(tokens, tokens, tokens)[0])
