"""Run a torch network where the tracking loop expects a `Runner`."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from spikingmot.predictors.runtime import Arrays


class NamedOutputs(nn.Module):
    """Calls `network` with keyword inputs, and returns the tensors called `names`, in order.

    The network returns one tensor, a tuple in the order of `names`, or a dict that holds them.
    """

    def __init__(self, network: nn.Module, names: Sequence[str]) -> None:
        super().__init__()
        self.network, self.names = network, list(names)

    def forward(self, inputs: dict[str, Tensor]) -> tuple[Tensor, ...]:
        result = self.network(**inputs)
        if isinstance(result, Mapping):
            return tuple(result[name] for name in self.names)
        return (result,) if isinstance(result, Tensor) else tuple(result)


class TorchRunner:
    """Puts `network` in evaluation mode and runs it, on the device that holds its weights."""

    def __init__(self, network: nn.Module, outputs: Sequence[str]) -> None:
        self.network = NamedOutputs(network, outputs).eval()

    @torch.no_grad()  # not inference_mode, under which spikingjelly's counters see nothing
    def __call__(self, inputs: Arrays, /) -> Arrays:
        device = next(self.network.parameters()).device
        tensors = {name: torch.as_tensor(array, device=device) for name, array in inputs.items()}
        outputs = zip(self.network.names, self.network(tensors), strict=True)
        return {name: tensor.cpu().numpy() for name, tensor in outputs}
